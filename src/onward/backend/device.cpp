#include "onward/backend/device.h"

#include "onward/backend/cpu/cpu.h"
#include "onward/backend/cpu/gemm.h"
#include "onward/base/error.h"

namespace onward {
namespace {

Precision choose_precision(const std::string& name, Work work) {
  const bool native = cpu::features().bf16;
  if (name == "auto") return native && work == Work::kTraining ? Precision::kBf16 : Precision::kFp32;
  if (name == "fp32") return Precision::kFp32;
  if (name != "bf16") throw InputError("unknown precision '{}'; choose auto, fp32 or bf16", name);
  if (!native) throw InputError("this processor has no bf16 products; choose the precision auto or fp32");
  return Precision::kBf16;
}

}  // namespace

const Backend& backend_for(const Device& device, Work work) {
  if (device.name != "cpu")
    throw InputError("this build has no '{}' back end; choose the device cpu", device.name);
  static const Backend fp32 = cpu::make_backend(Precision::kFp32), bf16 = cpu::make_backend(Precision::kBf16);
  return choose_precision(device.precision, work) == Precision::kBf16 ? bf16 : fp32;
}

}  // namespace onward
