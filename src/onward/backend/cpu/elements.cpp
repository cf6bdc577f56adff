// Kernels that treat each number or each row alone.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "onward/backend/cpu/elements.cpp"
#include <hwy/foreach_target.h>

#include "onward/backend/cpu/cpu.h"
#include "onward/backend/cpu/dropout-inl.h"
#include "onward/backend/cpu/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace onward::cpu::HWY_NAMESPACE {
namespace {

template <class D>
HWY_INLINE Lanes<D> where_positive(Lanes<D> test, Lanes<D> x) {
  return {hn::IfThenElseZero(hn::Gt(test.raw, hn::Zero(D())), x.raw)};
}

class Elements final : public ElementKernels {
 public:
  void add(Destination y, Matrix a, Matrix b) const override {
    if (!b) return for_elements(y, [=](auto at) ONWARD_SIMD { at.put(y.data, y.add, at.load(a.data)); });
    for_rows(y, [=](std::size_t row) ONWARD_SIMD {
      const float* addend = b.row(b.rows == 1 ? 0 : row);
      for_lanes(y.cols, [&](auto at) ONWARD_SIMD {
        at.put(y.row(row), y.add, at.load(a.row(row)) + at.load(addend));
      });
    });
  }

  void sigmoid(Matrix y, Matrix x) const override {
    for_elements(y, [=](auto at) ONWARD_SIMD { at.store(y.data, maths::sigmoid(at.load(x.data))); });
  }

  void sigmoid_backward(Destination d_x, Matrix d_y, Matrix y) const override {
    for_elements(y, [=](auto at) ONWARD_SIMD {
      at.put(d_x.data, d_x.add, at.load(d_y.data) * maths::sigmoid_slope(at.load(y.data)));
    });
  }

  void relu(Matrix y, Matrix x) const override {
    for_elements(
        y, [=](auto at) ONWARD_SIMD { at.store(y.data, where_positive(at.load(x.data), at.load(x.data))); });
  }

  void relu_backward(Destination d_x, Matrix d_y, Matrix y) const override {
    for_elements(y, [=](auto at) ONWARD_SIMD {
      at.put(d_x.data, d_x.add, where_positive(at.load(y.data), at.load(d_y.data)));
    });
  }

  void dropout(Destination y, Matrix x, float rate, std::uint32_t key) const override {
    const Dropout mask(rate, key);
    for_elements(y,
                 [=](auto at) ONWARD_SIMD { at.put(y.data, y.add, mask.apply(at.load(x.data), at.offset)); });
  }

  void normalise(Matrix y, Matrix x, float length) const override {
    for_rows(y, [=](std::size_t row) ONWARD_SIMD {
      const float square = square_length(x.row(row), x.cols);
      put_scaled(y.row(row), false, length / std::sqrt(square), x.row(row), x.cols);
    });
  }

  void normalise_backward(Destination d_x, Matrix d_y, Matrix x, float length) const override {
    for_rows(x, [=](std::size_t row) ONWARD_SIMD {
      const float *input = x.row(row), *slope = d_y.row(row);
      const float square = square_length(input, x.cols);
      const float scale = length / std::sqrt(square), along = dot(input, slope, x.cols) / square;
      for_lanes(x.cols, [&](auto at) ONWARD_SIMD {
        at.put(d_x.row(row), d_x.add, scale * (at.load(slope) - along * at.load(input)));
      });
    });
  }

  double sum_of_squares(Matrix x) const override {
    float total = 0;
    sum_in_parts(Matrix{&total, 1, 1}, x.rows, row_grain(x.cols), [&](Part part, Matrix share) HWY_ATTR {
      *share.data = dot(x.row(part.begin), x.row(part.begin), part.size() * x.cols);
    });
    return total;
  }
};

std::unique_ptr<ElementKernels> make() { return std::make_unique<Elements>(); }

}  // namespace
}  // namespace onward::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace onward::cpu {
HWY_EXPORT(make);
std::unique_ptr<ElementKernels> element_kernels() { return HWY_DYNAMIC_DISPATCH(make)(); }
}  // namespace onward::cpu
#endif
