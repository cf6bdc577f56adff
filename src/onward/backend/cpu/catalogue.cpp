// A softmax over many keys, worked through in tiles that stay in cache. Each thread takes a share of the
// tiles.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "onward/backend/cpu/catalogue.cpp"
#include <hwy/foreach_target.h>

#include "onward/backend/cpu/cpu.h"
#include "onward/backend/cpu/key_tiles.h"
#include "onward/backend/cpu/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace onward::cpu::HWY_NAMESPACE {
namespace {

constexpr std::size_t kQueryBlock = 128;

struct Exclusion {
  Index query, key;
};

// One pass over the keys, with weights of type Weight.
template <class Weight>
class Sweep {
 public:
  Sweep(QueriesAndKeys catalogue, SoftmaxSums sums, Scratch& scratch)
      : catalogue_(catalogue),
        sums_(sums),
        queries_(operand(catalogue.queries, kPrecision, scratch)),
        shifts_(scratch.array<float>(queries_.rows)),
        totals_(scratch.matrix(part_count(tile_count(catalogue.keys), 1), queries_.rows)),
        peaks_(scratch.matrix(totals_.rows, queries_.rows)) {
    std::fill_n(shifts_, queries_.rows, 0.0f);
    group_into(exclusions_, tile_count(catalogue.keys), [&](const auto& put) {
      for (Index query = 0; query < catalogue.excluded.rows(); ++query) {
        for (const Index key : catalogue.excluded[query]) put(key / kKeyTile, {query, Index(key % kKeyTile)});
      }
    });
  }

  // Returns false if a shift was unsafe. It has then been corrected for the next run.
  bool run(Matrix y) {
    std::fill_n(numbers(totals_), totals_.size(), 0.0f);
    std::fill_n(numbers(peaks_), peaks_.size(), -kInfinity);
    sum_in_parts(sums_.key_sums, tile_count(catalogue_.keys), 1, [&](Part part, Matrix key_sums) {
      for (std::size_t tile = part.begin; tile < part.end; ++tile) {
        add_tile(tile, part.index, {key_sums, tile > part.begin});
      }
    });
    bool safe = true;
    for (std::size_t query = 0; query < queries_.rows; ++query) {
      float total = 0, peak = -kInfinity;
      for (std::size_t part = 0; part < totals_.rows; ++part) {
        total += row_at(totals_, part)[query];
        peak = std::max(peak, row_at(peaks_, part)[query]);
      }
      numbers(sums_.totals)[query] = total;
      numbers(y)[query] = peak == -kInfinity ? peak : shifts_[query] + std::log(total);
      if (std::isfinite(peak) && std::abs(peak) > scalar::kSafeLogit) {
        shifts_[query] += peak;
        safe = false;
      }
    }
    return safe;
  }

 private:
  static constexpr Precision kPrecision = std::is_same_v<Weight, float> ? Precision::kFp32 : Precision::kBf16;

  void add_tile(std::size_t tile, std::size_t part, Destination key_sums) const {
    Scratch scratch;
    const Operand keys = operand(tile_of(catalogue_.keys, tile), kPrecision, scratch);
    const float* bias = catalogue_.key_bias ? row_at(catalogue_.key_bias, tile * kKeyTile) : nullptr;
    const Matrix logits = scratch.matrix(kQueryBlock, keys.rows);
    auto* weights = reinterpret_cast<Weight*>(tile_weights(sums_.d_keys, tile, keys.element));
    // The exponentials leave the memory idle, so each query fetches a share of the next tile's keys.
    const Matrix next = tile_of(catalogue_.keys, std::min(tile + 1, tile_count(catalogue_.keys) - 1));
    const auto* ahead = reinterpret_cast<const std::byte*>(numbers(next));
    const std::size_t share = next.size() * sizeof(float) / queries_.rows;
    std::span<const Exclusion> excluded = exclusions_[tile];

    for (std::size_t first = 0; first < queries_.rows; first += kQueryBlock) {
      const std::size_t count = std::min(kQueryBlock, queries_.rows - first);
      gemm(numbers(logits), queries_.slice(first, count), keys.transposed(), false, bias);
      for (; !excluded.empty() && excluded[0].query < first + count; excluded = excluded.subspan(1)) {
        row_at(logits, excluded[0].query - first)[excluded[0].key] = -kInfinity;
      }
      for (std::size_t i = 0; i < count; ++i) {
        prefetch(ahead + (first + i) * share, share);
        weigh(weights + (first + i) * keys.rows, logits.slice(i, 1), first + i, part);
      }
      gemm(row_at(key_sums, first), {weights + first * keys.rows, count, keys.rows, keys.element}, keys,
           key_sums.add);
    }
  }

  HWY_INLINE void weigh(Weight* weights, Matrix logits, std::size_t query, std::size_t part) const {
    const float shift = shifts_[query];
    Sum total;
    Largest peak;
    for_lanes(logits.cols, [&](auto at) ONWARD_SIMD {
      const auto logit = at.load(numbers(logits)) - shift;
      const auto weight = exp(logit);
      peak.take(logit);
      total.take(weight);
      at.store(weights, weight);
    });
    row_at(totals_, part)[query] += total.result();
    row_at(peaks_, part)[query] = std::max(row_at(peaks_, part)[query], peak.result());
  }

  QueriesAndKeys catalogue_;
  SoftmaxSums sums_;
  Operand queries_;
  float* shifts_;
  Matrix totals_, peaks_;         // A row for each thread.
  Jagged<Exclusion> exclusions_;  // By tile, in the order of the queries.
};

template <class Weight>
void sweep(Matrix y, QueriesAndKeys catalogue, SoftmaxSums sums) {
  Scratch scratch;
  Sweep<Weight> pass(catalogue, sums, scratch);
  if (!pass.run(y)) pass.run(y);
}

class TiledSoftmax final : public SoftmaxKernels {
 public:
  explicit TiledSoftmax(Precision precision) : precision_(precision) {}

  SoftmaxSums log_sum_exp(Matrix y, QueriesAndKeys catalogue, Arena& arena) const override {
    const Matrix queries = catalogue.queries;
    const std::size_t bytes = size_of(element_of(precision_));
    const SoftmaxSums sums{arena.matrix(queries.rows, 1),
                           arena.matrix(queries.rows, queries.cols),
                           {arena.bytes(queries.rows * catalogue.keys.rows * bytes),
                            arena.bytes(queries.size() * bytes), queries.rows}};
    (precision_ == Precision::kBf16 ? sweep<hwy::bfloat16_t> : sweep<float>)(y, catalogue, sums);
    return sums;
  }

  // The weights stay as they are; the division by their total goes into the much smaller other factor.
  void log_sum_exp_backward(Destination d_queries, Matrix d_y, Matrix queries,
                            SoftmaxSums sums) const override {
    const bool bf16 = precision_ == Precision::kBf16;
    for_rows(queries, [=](std::size_t row) ONWARD_SIMD {
      const float scale = numbers(d_y)[row] / numbers(sums.totals)[row];
      put_scaled(row_at(d_queries, row), d_queries.add, scale, row_at(sums.key_sums, row), queries.cols);
      for_lanes(queries.cols, [&](auto at) ONWARD_SIMD {
        const auto scaled = scale * at.load(row_at(queries, row));
        if (bf16) {
          at.store(reinterpret_cast<hwy::bfloat16_t*>(sums.d_keys.queries) + row * queries.cols, scaled);
        } else {
          at.store(reinterpret_cast<float*>(sums.d_keys.queries) + row * queries.cols, scaled);
        }
      });
    });
  }

  void expand(Destination d_keys, FactoredGradient factors) const override {
    parallel_for(tile_count(d_keys), 1, [&](Part part) {
      for (std::size_t tile = part.begin; tile < part.end; ++tile) {
        expand_tile({tile_of(d_keys, tile), d_keys.add}, factors, tile, element_of(precision_));
      }
    });
  }

 private:
  Precision precision_;
};

void add_to(Backend& backend) { backend.catalogue = std::make_unique<TiledSoftmax>(backend.precision); }

}  // namespace
}  // namespace onward::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
ONWARD_DISPATCH(add_catalogue)
#endif
