#pragma once

#include <bit>

#include "onward/backend/scalar_maths.h"
#include "onward/backend/steps.h"

// What the bodies of GPU kernels are written in. nvcc compiles them, so they keep to C++20.
//
// A body is a struct of arguments with `operator()(warp, task)`. Its tasks run in any order, each on the 32
// threads of a warp, which all run the code outside these calls alike:
//   warp(staged)                       where an array that came with the command is, or null for none;
//   warp.each(count, f)                calls f(i) for each i below count, and waits for all;
//   warp.reduce(count, none, f, join)  joins the results of those calls, in a fixed order;
//   warp.count(counter)                within f: adds 1, returns the sum, and sees what earlier counters
//   wrote.
namespace onward::gpu {

using Count = std::uint32_t;
inline constexpr Count kWarp = 32;

template <class T>
ONWARD_PORTABLE T least(T a, T b) {
  return a < b ? a : b;
}
ONWARD_PORTABLE std::size_t pieces_of(std::size_t count, std::size_t piece) {
  return (count + piece - 1) / piece;
}

// An array of the host's, which goes up with the commands.
template <class T>
struct Staged {
  static constexpr Count kNone = ~Count{0};
  Count offset = kNone;

  ONWARD_PORTABLE T* in(std::byte* staged) const {
    return offset == kNone ? nullptr : reinterpret_cast<T*>(staged + offset);
  }
};

// A staged Pattern.
struct Lists {
  Staged<const Count> offsets, columns;  // With no offsets, each row has one entry.

  template <class Warp>
  ONWARD_PORTABLE scalar::Entries entries(const Warp& warp, std::size_t row) const {
    const Count* starts = warp(offsets);
    return starts != nullptr ? scalar::Entries{starts[row], starts[row + 1]} : scalar::Entries{row, row + 1};
  }
};

struct In {
  const float* numbers = nullptr;
  Count stride = 0;  // 0 repeats one row.

  ONWARD_PORTABLE const float* operator[](std::size_t row) const { return numbers + row * stride; }
};

struct Out {
  float* numbers = nullptr;
  Count stride = 0;
  bool add = false;

  ONWARD_PORTABLE scalar::Sink operator[](std::size_t row) const { return {numbers + row * stride, add}; }
};

// Neighbouring numbers, which a thread moves in one access. They read as a float does.
template <int kCount>
struct alignas(4 * kCount) Pack {
  float at[kCount];

  template <class F>
  static ONWARD_PORTABLE Pack of(const F& number) {
    Pack pack;
    for (int i = 0; i < kCount; ++i) pack.at[i] = number(i);
    return pack;
  }
};

#define ONWARD_PACK_OPERATOR(op)                                             \
  template <int kCount>                                                      \
  ONWARD_PORTABLE Pack<kCount> operator op(Pack<kCount> a, Pack<kCount> b) { \
    return a.of([&](int i) { return a.at[i] op b.at[i]; });                  \
  }                                                                          \
  template <int kCount>                                                      \
  ONWARD_PORTABLE Pack<kCount> operator op(Pack<kCount> a, float b) {        \
    return a.of([&](int i) { return a.at[i] op b; });                        \
  }                                                                          \
  template <int kCount>                                                      \
  ONWARD_PORTABLE Pack<kCount> operator op(float a, Pack<kCount> b) {        \
    return b.of([&](int i) { return a op b.at[i]; });                        \
  }
ONWARD_PACK_OPERATOR(+)
ONWARD_PACK_OPERATOR(-)
ONWARD_PACK_OPERATOR(*)
ONWARD_PACK_OPERATOR(/)
#undef ONWARD_PACK_OPERATOR

using std::exp;

template <int kCount>
ONWARD_PORTABLE Pack<kCount> operator-(Pack<kCount> x) {
  return 0.0f - x;
}
template <int kCount>
ONWARD_PORTABLE Pack<kCount> exp(Pack<kCount> x) {
  return x.of([&](int i) { return std::exp(x.at[i]); });
}
template <int kCount>
ONWARD_PORTABLE Pack<kCount> sqrt(Pack<kCount> x) {
  return x.of([&](int i) { return std::sqrt(x.at[i]); });
}

#define ONWARD_INLINE ONWARD_PORTABLE
#include "onward/backend/maths-inl.h"
#undef ONWARD_INLINE

// The columns of one Pack, in any row.
template <int kCount>
struct Place {
  using Numbers = Pack<kCount>;
  Count col;

  ONWARD_PORTABLE Count number() const { return col / kCount; }
  ONWARD_PORTABLE Numbers load(const float* row) const {
    return *reinterpret_cast<const Numbers*>(row + col);
  }
  ONWARD_PORTABLE void store(float* row, Numbers x) const { *reinterpret_cast<Numbers*>(row + col) = x; }
  ONWARD_PORTABLE void put(scalar::Sink row, Numbers x) const {
    store(row.numbers, row.add ? load(row.numbers) + x : x);
  }
  ONWARD_PORTABLE Place operator+(Count cols) const { return {col + cols}; }
};

// A thread for each Place of each row. Rows of a multiple of 4 numbers are always aligned for wide ones.
struct Grid {
  Count rows, cols;

  ONWARD_PORTABLE Grid(std::size_t row_count, std::size_t col_count) : rows(row_count), cols(col_count) {}

  ONWARD_PORTABLE Count places_in_row() const { return cols % 4 == 0 ? cols / 4 : cols; }
  ONWARD_PORTABLE std::size_t threads() const { return std::size_t{rows} * places_in_row(); }
  ONWARD_PORTABLE std::size_t tasks() const { return pieces_of(threads(), kWarp); }

  // Calls `body(row, Place)` for those of one task.
  template <class Warp, class Body>
  ONWARD_PORTABLE void run(const Warp& warp, std::size_t task, const Body& body) const {
    warp.each(least<std::size_t>(kWarp, threads() - task * kWarp), [&](Count lane) {
      const std::size_t thread = task * kWarp + lane, row = thread / places_in_row();
      const Count place = thread - row * places_in_row();
      cols % 4 == 0 ? body(row, Place<4>{4 * place}) : body(row, Place<1>{place});
    });
  }
};

// A factor of a product, in bf16 or fp32.
struct Operand {
  void* numbers;
  bool bf16;

  ONWARD_PORTABLE std::size_t bytes(std::size_t count) const { return count * (bf16 ? 2 : 4); }
  ONWARD_PORTABLE Operand from(std::size_t i) const {
    return {static_cast<std::byte*>(numbers) + bytes(i), bf16};
  }

  ONWARD_PORTABLE float operator[](std::size_t i) const {
    if (!bf16) return static_cast<const float*>(numbers)[i];
    return std::bit_cast<float>(std::uint32_t{static_cast<const std::uint16_t*>(numbers)[i]} << 16);
  }

  template <int kCount>
  ONWARD_PORTABLE void store(std::size_t i, Pack<kCount> x) const {
    if (!bf16) return Place<kCount>{0}.store(static_cast<float*>(numbers) + i, x);
    struct alignas(2 * kCount) Halves {
      std::uint16_t at[kCount];
    } halves;
    // The GPU's NaN has all its low bits set, and rounding it would carry into the sign.
    for (int k = 0; k < kCount; ++k)
      halves.at[k] = std::isnan(x.at[k]) ? 0x7fc0 : (std::bit_cast<std::uint32_t>(x.at[k]) + 0x8000) >> 16;
    *reinterpret_cast<Halves*>(static_cast<std::uint16_t*>(numbers) + i) = halves;
  }
};

template <class Warp, class Term>
ONWARD_PORTABLE float sum_of(const Warp& warp, Count count, const Term& term) {
  return warp.reduce(count, 0.0f, term, [](float a, float b) { return a + b; });
}

template <class Warp>
ONWARD_PORTABLE float dot(const Warp& warp, const float* a, const float* b, Count count) {
  if (count % 4 != 0) return sum_of(warp, count, [&](Count i) { return a[i] * b[i]; });
  return sum_of(warp, count / 4, [&](Count i) {
    const Pack<4> products = Place<4>{4 * i}.load(a) * Place<4>{4 * i}.load(b);
    return products.at[0] + products.at[1] + products.at[2] + products.at[3];
  });
}

// Calls `write()`, and says whether this is the last of `count` tasks to do so. That one adds up the shares
// that all have written, in a fixed order, so sums are reproducible and need no second launch.
template <class Warp, class Write>
ONWARD_PORTABLE bool is_last(const Warp& warp, Count* counter, Count count, const Write& write) {
  return sum_of(warp, 1, [&](Count) {
           write();
           return warp.count(counter) == count ? 1.0f : 0.0f;
         }) > 0;
}

// One number that is the sum of a share from each task.
struct Total {
  float *sum, *shares;
  Staged<Count> counter;
  Count tasks;

  template <class Warp>
  ONWARD_PORTABLE void add(const Warp& warp, std::size_t task, float share) const {
    if (!is_last(warp, warp(counter), tasks, [&] { shares[task] = share; })) return;
    const float all = sum_of(warp, tasks, [&](Count i) { return shares[i]; });
    warp.each(1, [&](Count) { *sum = all; });
  }
};

}  // namespace onward::gpu
