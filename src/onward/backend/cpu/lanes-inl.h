// SIMD vectors that read as floats do, and loops over them. Highway includes this once for each
// instruction set, which is what the toggling guard allows.
#if defined(ONWARD_LANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef ONWARD_LANES_INL_H
#undef ONWARD_LANES_INL_H
#else
#define ONWARD_LANES_INL_H
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

#include "onward/backend/backend.h"
#include "onward/backend/cpu/gemm.h"
#include "onward/backend/cpu/scratch.h"
#include "onward/backend/scalar_maths.h"
#include "onward/base/parallel.h"

#define ONWARD_INLINE HWY_INLINE
// Marks a lambda that handles vectors: it needs the instruction set of its file, and must be inlined.
#define ONWARD_SIMD HWY_ATTR __attribute__((always_inline))

HWY_BEFORE_NAMESPACE();
namespace onward::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

inline constexpr float kInfinity = std::numeric_limits<float>::infinity();

template <class D>
struct Lanes {
  hn::Vec<D> raw;
};

#define ONWARD_LANES_OPERATOR(op, Name)                     \
  template <class D>                                        \
  HWY_INLINE Lanes<D> operator op(Lanes<D> a, Lanes<D> b) { \
    return {hn::Name(a.raw, b.raw)};                        \
  }                                                         \
  template <class D>                                        \
  HWY_INLINE Lanes<D> operator op(Lanes<D> a, float b) {    \
    return {hn::Name(a.raw, hn::Set(D(), b))};              \
  }                                                         \
  template <class D>                                        \
  HWY_INLINE Lanes<D> operator op(float a, Lanes<D> b) {    \
    return {hn::Name(hn::Set(D(), a), b.raw)};              \
  }
ONWARD_LANES_OPERATOR(+, Add)
ONWARD_LANES_OPERATOR(-, Sub)
ONWARD_LANES_OPERATOR(*, Mul)
ONWARD_LANES_OPERATOR(/, Div)
#undef ONWARD_LANES_OPERATOR

template <class D>
HWY_INLINE Lanes<D> operator-(Lanes<D> x) {
  return {hn::Neg(x.raw)};
}

template <class D>
HWY_INLINE Lanes<D> sqrt(Lanes<D> x) {
  return {hn::Sqrt(x.raw)};
}

// Saturates at e^±80, so gates never overflow. Half the instructions of Highway's Exp, for a relative error
// of 2e-7 + 6e-8 |x|.
template <class D>
HWY_INLINE Lanes<D> exp(Lanes<D> x) {
  const D d;
  const hn::RebindToSigned<D> ints;
  const Lanes<D> power =
      Lanes<D>{hn::Min(hn::Set(d, 80.0f), hn::Max(hn::Set(d, -80.0f), x.raw))} * 1.44269504f;
  // Adding 1.5 × 2^23 leaves the nearest whole number in the low bits.
  const Lanes<D> whole = power + 12582912.0f, f = power - (whole - 12582912.0f);
  const Lanes<D> two_to_f =
      1.0f + f * (0.693146856f +
                  f * (0.24022238f + f * (0.0555089295f + f * (0.00967169794f + f * 0.00132186725f))));
  return {hn::BitCast(
      d, hn::Add(hn::BitCast(ints, two_to_f.raw), hn::ShiftLeft<23>(hn::BitCast(ints, whole.raw))))};
}

#include "onward/backend/maths-inl.h"

// A run of as many numbers as one vector of kind D holds, at the same offset in any array.
template <class D>
struct Place {
  using Tag = D;
  std::size_t offset;

  HWY_INLINE Lanes<D> all(float value) const { return {hn::Set(D(), value)}; }
  HWY_INLINE Lanes<D> load(const float* array) const { return {hn::LoadU(D(), array + offset)}; }
  HWY_INLINE void store(float* array, Lanes<D> x) const { hn::StoreU(x.raw, D(), array + offset); }
  HWY_INLINE void put(float* array, bool add, Lanes<D> x) const { store(array, add ? load(array) + x : x); }

  // Rounds to nearest, which some versions of Highway's own conversion do not.
  HWY_INLINE void store(hwy::bfloat16_t* array, Lanes<D> x) const {
    const hn::RebindToSigned<D> ints;
    const hn::Rebind<std::int16_t, D> halves;
    const auto rounded = hn::ShiftRight<16>(hn::Add(hn::BitCast(ints, x.raw), hn::Set(ints, 0x8000)));
    hn::StoreU(hn::DemoteTo(halves, rounded), halves, reinterpret_cast<std::int16_t*>(array) + offset);
  }
};

using Wide = hn::ScalableTag<float>;
using Narrow = hn::CappedTag<float, 4>;
using Single = hn::CappedTag<float, 1>;

// Calls `body(Place)` across `count` numbers. Narrower vectors finish the row, so nothing is masked or
// read past its end.
template <class Body>
HWY_INLINE void for_lanes(std::size_t count, const Body& body) {
  std::size_t i = 0;
  for (; i + hn::Lanes(Wide()) <= count; i += hn::Lanes(Wide())) body(Place<Wide>{i});
  for (; i + hn::Lanes(Narrow()) <= count; i += hn::Lanes(Narrow())) body(Place<Narrow>{i});
  for (; i < count; ++i) body(Place<Single>{i});
}

// Accumulators to use inside for_lanes. Only whole vectors put off their horizontal step.
class Sum {
 public:
  HWY_INLINE Sum() : wide_(hn::Zero(Wide())) {}

  template <class D>
  HWY_INLINE void take(Lanes<D> x) {
    if constexpr (std::is_same_v<D, Wide>) {
      wide_ = hn::Add(wide_, x.raw);
    } else {
      rest_ += hn::GetLane(hn::SumOfLanes(D(), x.raw));
    }
  }
  HWY_INLINE float result() const { return hn::GetLane(hn::SumOfLanes(Wide(), wide_)) + rest_; }

 private:
  hn::Vec<Wide> wide_;
  float rest_ = 0;
};

class Largest {
 public:
  HWY_INLINE Largest() : wide_(hn::Set(Wide(), -kInfinity)) {}

  template <class D>
  HWY_INLINE void take(Lanes<D> x) {
    if constexpr (std::is_same_v<D, Wide>) {
      wide_ = hn::Max(wide_, x.raw);
    } else {
      rest_ = std::max(rest_, hn::GetLane(hn::MaxOfLanes(D(), x.raw)));
    }
  }
  HWY_INLINE float result() const { return std::max(hn::GetLane(hn::MaxOfLanes(Wide(), wide_)), rest_); }

 private:
  hn::Vec<Wide> wide_;
  float rest_ = -kInfinity;
};

HWY_INLINE float dot(const float* a, const float* b, std::size_t count) {
  Sum sum;
  for_lanes(count, [&](auto at) ONWARD_SIMD { sum.take(at.load(a) * at.load(b)); });
  return sum.result();
}

// Never quite zero, so that it can be divided by.
HWY_INLINE float square_length(const float* x, std::size_t count) {
  return dot(x, x, count) + scalar::kLeastSquare;
}

// y = scale × x (+ y if `add`)
HWY_INLINE void put_scaled(float* y, bool add, float scale, const float* x, std::size_t count) {
  for_lanes(count, [=](auto at) ONWARD_SIMD { at.put(y, add, scale * at.load(x)); });
}

// Calls `body(row)` for each row of a matrix, on several threads if it is large. Each thread works on its own
// copy of the body: were that behind a pointer, every vector store would force its captures to be reloaded.
template <class Body>
void for_rows(Matrix matrix, const Body& body) {
  parallel_for(matrix.rows, row_grain(matrix.cols), [&](Part part) HWY_ATTR {
    const Body own = body;
    for (std::size_t row = part.begin; row < part.end; ++row) own(row);
  });
}

// Likewise calls `body(Place)` across a whole matrix.
template <class Body>
void for_elements(Matrix matrix, const Body& body) {
  parallel_for(matrix.rows, row_grain(matrix.cols), [&](Part part) HWY_ATTR {
    const Body own = body;
    const std::size_t first = part.begin * matrix.cols;
    for_lanes(part.size() * matrix.cols, [&](auto at) ONWARD_SIMD { own(decltype(at){first + at.offset}); });
  });
}

// x as a factor of a product. In bf16 it is rounded into `room`, which must hold x.size() of them.
inline Operand operand(Matrix x, Precision precision, hwy::bfloat16_t* room) {
  if (precision == Precision::kFp32) return {numbers(x), x.rows, x.cols, Element::kFp32};
  for_lanes(x.size(), [=](auto at) ONWARD_SIMD { at.store(room, at.load(numbers(x))); });
  return {room, x.rows, x.cols, Element::kBf16};
}

inline Operand operand(Matrix x, Precision precision, Scratch& scratch) {
  return operand(x, precision, scratch.array<hwy::bfloat16_t>(x.size()));
}

// y = a sum over `count` things, of which `body(Part, Destination)` puts one share. The shares are added in a
// fixed order, which keeps training reproducible.
template <class Body>
void sum_in_parts(Destination y, std::size_t count, std::size_t grain, const Body& body) {
  const std::size_t others = part_count(count, grain) - 1;
  Scratch scratch;
  const Matrix shares = scratch.matrix(others * y.rows, y.cols);
  parallel_for(count, grain, [&](Part part) {
    body(part, part.index == 0 ? y : Destination(shares.slice((part.index - 1) * y.rows, y.rows)));
  });
  if (others == 0) return;
  for_elements(y, [=](auto at) ONWARD_SIMD {
    auto sum = at.load(numbers(y));
    for (std::size_t i = 0; i < others; ++i) sum = sum + at.load(row_at(shares, i * y.rows));
    at.store(numbers(y), sum);
  });
}

}  // namespace onward::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
