// Kernels that treat each number or each row alone.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "onward/backend/cpu/elements.cpp"
#include <hwy/foreach_target.h>

#include "onward/backend/cpu/cpu.h"
#include "onward/backend/cpu/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace onward::cpu::HWY_NAMESPACE {
namespace {

// A mask that is a hash of the key and each number's position, so the backward pass need not store it.
class Dropout {
 public:
  Dropout(float rate, std::uint32_t key)
      : key_(key), threshold_(static_cast<std::int32_t>((rate - 0.5) * 0x1p32)), scale_(1 / (1 - rate)) {}

  template <class D>
  HWY_INLINE Lanes<D> apply(Lanes<D> x, std::size_t position) const {
    const hn::RebindToUnsigned<D> words;
    const hn::RebindToSigned<D> ints;
    auto hash = hn::Add(hn::Iota(words, 0), hn::Set(words, static_cast<std::uint32_t>(position)));
    hash = hn::Xor(hn::Mul(hash, hn::Set(words, 0x9e3779b1U)), hn::Set(words, key_));
    hash = hn::Mul(hn::Xor(hash, hn::ShiftRight<16>(hash)), hn::Set(words, 0x85ebca6bU));
    hash = hn::Mul(hn::Xor(hash, hn::ShiftRight<13>(hash)), hn::Set(words, 0xc2b2ae35U));
    const auto dropped = hn::Lt(hn::BitCast(ints, hash), hn::Set(ints, threshold_));
    return {hn::IfThenZeroElse(hn::RebindMask(D(), dropped), (x * scale_).raw)};
  }

 private:
  std::uint32_t key_;
  std::int32_t threshold_;
  float scale_;
};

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

  void dropout(Destination y, Matrix x, DropoutMask mask) const override {
    const Dropout dropout(mask.rate, mask.key);
    for_rows(y, [=](std::size_t row) ONWARD_SIMD {
      const std::size_t first = (mask.row_names.empty() ? row : mask.row_names[row]) * y.cols;
      for_lanes(y.cols, [&](auto at) ONWARD_SIMD {
        at.put(y.row(row), y.add, dropout.apply(at.load(x.row(row)), first + at.offset));
      });
    });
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

void add_to(Backend& backend) { backend.elements = std::make_unique<Elements>(); }

}  // namespace
}  // namespace onward::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
ONWARD_DISPATCH(add_elements)
#endif
