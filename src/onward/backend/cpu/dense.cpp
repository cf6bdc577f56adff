// Products of a batch of rows with a layer's weights. Each thread takes a share of the rows.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "onward/backend/cpu/dense.cpp"
#include <hwy/foreach_target.h>

#include "onward/backend/cpu/cpu.h"
#include "onward/backend/cpu/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace onward::cpu::HWY_NAMESPACE {
namespace {

constexpr std::size_t kBlock = 128, kRowGrain = 16;

class Dense final : public DenseKernels {
 public:
  explicit Dense(Precision precision) : precision_(precision) {}

  void multiply(Destination y, Matrix x, Matrix w, Matrix bias) const override {
    product(y, x, w, false, bias);
  }

  void multiply_transposed(Destination y, Matrix x, Matrix w) const override { product(y, x, w, true, {}); }

  void sum_outer_products(Destination y, Matrix a, Matrix b) const override {
    sum_in_parts(y, a.rows, 2 * kRowGrain, [&](Part part, Destination share) {
      for_each_block(part.begin, part.end, 2 * kBlock, [&](std::size_t first, std::size_t count) {
        Scratch scratch;
        gemm(share.data, operand(a.slice(first, count), precision_, scratch).transposed(),
             operand(b.slice(first, count), precision_, scratch), share.add || first > part.begin);
      });
    });
  }

  void sum_rows(Destination y, Matrix x) const override {
    sum_in_parts(y, x.rows, row_grain(x.cols), [&](Part part, Destination share) HWY_ATTR {
      for (std::size_t row = part.begin; row < part.end; ++row) {
        put_scaled(share.data, share.add || row > part.begin, 1.0f, x.row(row), x.cols);
      }
    });
  }

 private:
  void product(Destination y, Matrix x, Matrix w, bool transposed, Matrix bias) const {
    parallel_for(x.rows, kRowGrain, [&](Part part) {
      Scratch scratch;
      const Operand weights = operand(w, precision_, scratch);
      auto* room = scratch.array<hwy::bfloat16_t>(kBlock * x.cols);
      for_each_block(part.begin, part.end, kBlock, [&](std::size_t first, std::size_t count) {
        gemm(y.row(first), operand(x.slice(first, count), precision_, room),
             transposed ? weights.transposed() : weights, y.add, bias.data);
      });
    });
  }

  Precision precision_;
};

std::unique_ptr<DenseKernels> make(Precision precision) { return std::make_unique<Dense>(precision); }

}  // namespace
}  // namespace onward::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace onward::cpu {
HWY_EXPORT(make);
std::unique_ptr<DenseKernels> dense_kernels(Precision precision) {
  return HWY_DYNAMIC_DISPATCH(make)(precision);
}
}  // namespace onward::cpu
#endif
