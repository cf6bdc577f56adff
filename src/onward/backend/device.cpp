#include "onward/backend/device.h"

#include "onward/backend/cpu/cpu.h"
#include "onward/backend/cpu/gemm.h"
#include "onward/backend/gpu/gpu.h"
#include "onward/backend/self_check.h"
#include "onward/base/error.h"

namespace onward {
namespace {

Precision choose_precision(const std::string& name, Work work, bool has_bf16) {
  if (name == "auto") return has_bf16 && work == Work::kTraining ? Precision::kBf16 : Precision::kFp32;
  if (name == "fp32") return Precision::kFp32;
  if (name != "bf16") throw InputError("unknown precision '{}'; choose auto, fp32 or bf16", name);
  if (!has_bf16) throw InputError("this processor has no bf16 products; choose the precision auto or fp32");
  return Precision::kBf16;
}

template <Precision kPrecision>
const Backend& cpu_backend() {
  static const Backend backend = cpu::make_backend(kPrecision);
  return backend;
}

template <Precision kPrecision>
const Backend& gpu_backend() {
  static const Backend backend = [] {
    Backend made = gpu::make_backend(kPrecision);
    check_against(made, cpu_backend<Precision::kFp32>());
    return made;
  }();
  return backend;
}

}  // namespace

const Backend& backend_for(const Device& device, Work work) {
  using enum Precision;
  if (device.name == "cuda")
    return choose_precision(device.precision, work, true) == kBf16 ? gpu_backend<kBf16>()
                                                                   : gpu_backend<kFp32>();
  if (device.name != "cpu") throw InputError("unknown device '{}'; choose cpu or cuda", device.name);
  return choose_precision(device.precision, work, cpu::features().bf16) == kBf16 ? cpu_backend<kBf16>()
                                                                                 : cpu_backend<kFp32>();
}

}  // namespace onward
