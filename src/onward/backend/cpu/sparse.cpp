// Products with a sparse matrix: look-ups, graph neighbourhoods and sums over segments.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "onward/backend/cpu/sparse.cpp"
#include <hwy/foreach_target.h>

#include "onward/backend/cpu/cpu.h"
#include "onward/backend/cpu/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace onward::cpu::HWY_NAMESPACE {
namespace {

// How many entries ahead to fetch: rows of a large table come from main memory.
constexpr std::size_t kLookAhead = 8, kCachedNumbers = 1 << 20;

float weight_of(Pattern pattern, Matrix weights, std::size_t row, std::size_t entry) {
  return weights ? numbers(weights)[entry] : 1.0f / static_cast<float>(pattern.end(row) - pattern.begin(row));
}

class Sparse final : public SparseKernels {
 public:
  void gather(Destination y, Pattern pattern, Matrix weights, Matrix x) const override {
    const bool far = x.size() > kCachedNumbers;
    for_rows(y, [=](std::size_t row) ONWARD_SIMD {
      const std::size_t begin = pattern.begin(row), end = pattern.end(row);
      if (begin == end && !y.add) std::fill_n(row_at(y, row), y.cols, 0.0f);
      for (std::size_t entry = begin; entry < end; ++entry) {
        if (far && entry + kLookAhead < pattern.entries())
          prefetch_row(x, pattern.column(entry + kLookAhead));
        put_scaled(row_at(y, row), y.add || entry > begin, weight_of(pattern, weights, row, entry),
                   row_at(x, pattern.column(entry)), x.cols);
      }
    });
  }

  // Each thread owns some rows of y and picks out their entries, so there are no atomics and one order.
  void scatter(Destination y, Pattern pattern, Matrix weights, Matrix x) const override {
    parallel_for(y.rows, row_grain(y.cols), [&](Part part) HWY_ATTR {
      if (!y.add) std::fill(row_at(y, part.begin), row_at(y, part.end), 0.0f);
      for (std::size_t row = 0; row < pattern.rows(); ++row) {
        for (std::size_t entry = pattern.begin(row); entry < pattern.end(row); ++entry) {
          const Index column = pattern.column(entry);
          if (column < part.begin || column >= part.end) continue;
          put_scaled(row_at(y, column), true, weight_of(pattern, weights, row, entry), row_at(x, row),
                     x.cols);
        }
      }
    });
  }

  void dots(Destination y, Pattern pattern, Matrix a, Matrix b) const override {
    for_rows(a, [=](std::size_t row) ONWARD_SIMD {
      for (std::size_t entry = pattern.begin(row); entry < pattern.end(row); ++entry) {
        numbers(y)[entry] = (y.add ? numbers(y)[entry] : 0.0f) +
                            dot(row_at(a, row), row_at(b, pattern.column(entry)), a.cols);
      }
    });
  }
};

void add_to(Backend& backend) { backend.sparse = std::make_unique<Sparse>(); }

}  // namespace
}  // namespace onward::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
ONWARD_DISPATCH(add_sparse)
#endif
