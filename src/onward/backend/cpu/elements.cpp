// Kernels that treat each number or each row alone.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "onward/backend/cpu/elements.cpp"
#include <hwy/foreach_target.h>

#include "onward/backend/cpu/cpu.h"
#include "onward/backend/cpu/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace onward::cpu::HWY_NAMESPACE {
namespace {

// Lanes that read as unsigned numbers do, as far as a hash needs.
template <class D>
struct Words {
  hn::Vec<D> raw;

  HWY_INLINE Words operator*(std::uint32_t factor) const { return {hn::Mul(raw, hn::Set(D(), factor))}; }
  HWY_INLINE Words operator^(std::uint32_t bits) const { return {hn::Xor(raw, hn::Set(D(), bits))}; }
  HWY_INLINE Words operator^(Words bits) const { return {hn::Xor(raw, bits.raw)}; }
  HWY_INLINE Words operator>>(int places) const { return {hn::ShiftRightSame(raw, places)}; }
};

template <class D>
HWY_INLINE Lanes<D> drop(Lanes<D> x, std::size_t position, scalar::DropoutRule rule) {
  const hn::RebindToUnsigned<D> words;
  const hn::RebindToSigned<D> ints;
  const Words<hn::RebindToUnsigned<D>> positions{
      hn::Add(hn::Iota(words, 0), hn::Set(words, static_cast<std::uint32_t>(position)))};
  const auto bits = hn::BitCast(ints, maths::dropout_bits(positions, rule.key).raw);
  const auto dropped = hn::Lt(bits, hn::Set(ints, rule.threshold));
  return {hn::IfThenZeroElse(hn::RebindMask(D(), dropped), (x * rule.scale).raw)};
}

template <class D>
HWY_INLINE Lanes<D> where_positive(Lanes<D> test, Lanes<D> x) {
  return {hn::IfThenElseZero(hn::Gt(test.raw, hn::Zero(D())), x.raw)};
}

class Elements final : public ElementKernels {
 public:
  void add(Destination y, Matrix a, Matrix b) const override {
    if (!b)
      return for_elements(y, [=](auto at) ONWARD_SIMD { at.put(numbers(y), y.add, at.load(numbers(a))); });
    for_rows(y, [=](std::size_t row) ONWARD_SIMD {
      const float* addend = row_at(b, b.rows == 1 ? 0 : row);
      for_lanes(y.cols, [&](auto at) ONWARD_SIMD {
        at.put(row_at(y, row), y.add, at.load(row_at(a, row)) + at.load(addend));
      });
    });
  }

  void sigmoid(Matrix y, Matrix x) const override {
    for_elements(y, [=](auto at) ONWARD_SIMD { at.store(numbers(y), maths::sigmoid(at.load(numbers(x)))); });
  }

  void sigmoid_backward(Destination d_x, Matrix d_y, Matrix y) const override {
    for_elements(y, [=](auto at) ONWARD_SIMD {
      at.put(numbers(d_x), d_x.add, at.load(numbers(d_y)) * maths::sigmoid_slope(at.load(numbers(y))));
    });
  }

  void relu(Matrix y, Matrix x) const override {
    for_elements(y, [=](auto at) ONWARD_SIMD {
      at.store(numbers(y), where_positive(at.load(numbers(x)), at.load(numbers(x))));
    });
  }

  void relu_backward(Destination d_x, Matrix d_y, Matrix y) const override {
    for_elements(y, [=](auto at) ONWARD_SIMD {
      at.put(numbers(d_x), d_x.add, where_positive(at.load(numbers(y)), at.load(numbers(d_y))));
    });
  }

  void dropout(Destination y, Matrix x, DropoutMask mask) const override {
    const auto rule = scalar::DropoutRule::of(mask.rate, mask.key);
    for_rows(y, [=](std::size_t row) ONWARD_SIMD {
      const std::size_t first = (mask.row_names.empty() ? row : mask.row_names[row]) * y.cols;
      for_lanes(y.cols, [&](auto at) ONWARD_SIMD {
        at.put(row_at(y, row), y.add, drop(at.load(row_at(x, row)), first + at.offset, rule));
      });
    });
  }

  void normalise(Matrix y, Matrix x, float length) const override {
    for_rows(y, [=](std::size_t row) ONWARD_SIMD {
      const float square = square_length(row_at(x, row), x.cols);
      put_scaled(row_at(y, row), false, length / std::sqrt(square), row_at(x, row), x.cols);
    });
  }

  void normalise_backward(Destination d_x, Matrix d_y, Matrix x, float length) const override {
    for_rows(x, [=](std::size_t row) ONWARD_SIMD {
      const float *input = row_at(x, row), *slope = row_at(d_y, row);
      const float square = square_length(input, x.cols);
      const float scale = length / std::sqrt(square), along = dot(input, slope, x.cols) / square;
      for_lanes(x.cols, [&](auto at) ONWARD_SIMD {
        at.put(row_at(d_x, row), d_x.add, scale * (at.load(slope) - along * at.load(input)));
      });
    });
  }

  void sum_of_squares(Matrix y, Matrix x) const override {
    sum_in_parts(y, x.rows, row_grain(x.cols), [&](Part part, Matrix share) HWY_ATTR {
      *numbers(share) = dot(row_at(x, part.begin), row_at(x, part.begin), part.size() * x.cols);
    });
  }
};

void add_to(Backend& backend) { backend.elements = std::make_unique<Elements>(); }

}  // namespace
}  // namespace onward::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
ONWARD_DISPATCH(add_elements)
#endif
