#include "onward/backend/cpu/cpu.h"

#include <fmt/core.h>
#include <hwy/targets.h>

#include "onward/backend/cpu/gemm.h"
#include "onward/backend/cpu/scratch.h"

namespace onward::cpu {

namespace {

class Transfers final : public TransferKernels {
 public:
  void upload(Matrix y, std::span<const float> values) const override {
    if (values.data() != numbers(y)) std::ranges::copy(values, numbers(y));
  }
  HostMatrix download(Matrix x) const override { return {std::span(numbers(x), x.size()), x.cols}; }
  void submit() const override {}
};

}  // namespace

Backend make_backend(Precision precision) {
  // Highway follows oneDNN, so that ONEDNN_MAX_CPU_ISA=AVX2 alone puts every kernel on the AVX2 path.
  // Better targets have lower bits.
  if (!features().avx512) hwy::DisableTargets(HWY_AVX2 - 1);
  const std::int64_t targets = hwy::SupportedTargets() & HWY_TARGETS;
  const std::string target = hwy::TargetName(targets & -targets);
  Backend backend;
  backend.name = fmt::format("cpu {} {}", target.starts_with("AVX3") ? "AVX-512" : target,
                             precision == Precision::kBf16 ? "bf16" : "fp32");
  backend.precision = precision;
  backend.allocate = allocate;
  backend.transfers = std::make_unique<Transfers>();
  for (const auto add : {add_dense, add_sparse, add_elements, add_cells, add_recurrent, add_choices,
                         add_regression, add_catalogue, add_updates, add_search})
    add(backend);
  return backend;
}

}  // namespace onward::cpu
