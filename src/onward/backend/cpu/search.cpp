// Exact top-k in two passes. An int8 copy of the table, a quarter of the bytes, gives every score with a
// proven bound on its error; the few rows that may be among the best are then scored in fp32.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "onward/backend/cpu/search.cpp"
#include <hwy/foreach_target.h>

#include "onward/backend/cpu/cpu.h"
#include "onward/backend/cpu/lanes-inl.h"
#include "onward/backend/cpu/shortlist.h"

HWY_BEFORE_NAMESPACE();
namespace onward::cpu::HWY_NAMESPACE {
namespace {

constexpr std::size_t kTile = 512, kQueryBlock = 64, kTileGrain = 16;

// A vector is scale × (whole numbers + error).
struct Rounding {
  float scale, length, error, sum;  // The length and sum of the whole numbers, and the length of the error.
};

// Writes the whole numbers, from -levels to levels, with `zero` added to each.
template <class Byte>
Rounding quantise(Byte* out, const float* x, std::size_t count, float levels, int zero) {
  Largest largest;
  for_lanes(count, [&](auto at) ONWARD_SIMD { largest.take(decltype(at.load(x)){hn::Abs(at.load(x).raw)}); });
  const float scale = std::max(largest.result(), 1e-30f) / levels, inverse = 1 / scale;
  Sum squares, errors, sum;
  for_lanes(count, [&](auto at) ONWARD_SIMD {
    const hn::Rebind<Byte, typename decltype(at)::Tag> bytes;
    const auto exact = at.load(x) * inverse;
    const decltype(exact) whole{hn::Round(exact.raw)};
    squares.take(whole * whole);
    errors.take((exact - whole) * (exact - whole));
    sum.take(whole);
    hn::StoreU(hn::DemoteTo(bytes, hn::NearestInt((whole + static_cast<float>(zero)).raw)), bytes,
               out + at.offset);
  });
  return {scale, std::sqrt(squares.result()), std::sqrt(errors.result()), sum.result()};
}

class Int8Index final : public RowIndex {
 public:
  Int8Index(Matrix table, bool unit_rows)
      : table_(table),
        unit_rows_(unit_rows),
        tiles_((table.rows + kTile - 1) / kTile),
        tile_bytes_(packed_bytes(packed_tile(nullptr))),
        packed_(allocate(tiles_ * tile_bytes_)),
        scales_(tiles_ * kTile, 0.0f),
        offsets_(tiles_ * kTile, -kInfinity),
        limits_(tiles_) {
    parallel_for(tiles_, 1, [&](Part part) {
      for (std::size_t tile = part.begin; tile < part.end; ++tile) pack_tile(tile);
    });
  }

  Jagged<Scored> top_k(Matrix queries, std::size_t k, RowFilter filter) const override {
    k = std::min(k, table_.rows);
    Jagged<Scored> best;
    for_each_block(0, queries.rows, kQueryBlock, [&](std::size_t first, std::size_t count) {
      Scratch scratch;
      const Block block = prepare(queries, first, count, filter, scratch);
      // The list belongs to the calling thread, and the reference lets the others reach it.
      thread_local std::vector<Shortlist> reused;
      std::vector<Shortlist>& shortlists = reused;
      const std::size_t parts = part_count(tiles_, kTileGrain);
      shortlists.resize(std::max(shortlists.size(), parts * kQueryBlock));
      parallel_for(tiles_, kTileGrain,
                   [&](Part part) { scan(block, part, k, &shortlists[part.index * kQueryBlock]); });

      for (std::size_t query = 0; query < count; ++query) {
        for (std::size_t part = 0; part < parts; ++part) {
          rescore(queries.row(first + query), shortlists[part * kQueryBlock + query].finish(), best.values);
        }
        const auto begin = best.values.begin() + best.offsets.back();
        const auto end = begin + std::min<std::size_t>(k, best.values.end() - begin);
        std::nth_element(begin, end, best.values.end());
        std::sort(begin, end);
        best.values.erase(end, best.values.end());
        best.end_row();
      }
    });
    return best;
  }

 private:
  // Some queries in unsigned bytes.
  struct Block {
    Operand bytes;
    const Rounding* roundings;
    std::size_t first;
    RowFilter filter;
  };

  // The largest Rounding::length and Rounding::error in a tile.
  struct Limits {
    float length = 0, error = 0;
  };

  Operand packed_tile(const std::byte* data) const {
    return {data, table_.cols, kTile, Element::kInt8, Layout::kPacked};
  }

  HWY_INLINE float row_factor(std::size_t row) const {
    return unit_rows_ ? 1 / std::sqrt(square_length(table_.row(row), table_.cols)) : 1;
  }

  void pack_tile(std::size_t tile) {
    Scratch scratch;
    auto* bytes = scratch.array<std::int8_t>(kTile * table_.cols);
    std::fill_n(bytes, kTile * table_.cols, 0);
    for (std::size_t row = tile * kTile; row < std::min(table_.rows, (tile + 1) * kTile); ++row) {
      const Rounding rounding =
          quantise(bytes + row % kTile * table_.cols, table_.row(row), table_.cols, 127, 0);
      scales_[row] = rounding.scale * row_factor(row);
      offsets_[row] = -scales_[row] * rounding.sum * static_cast<float>(query_zero_);
      limits_[tile] = {std::max(limits_[tile].length, rounding.length),
                       std::max(limits_[tile].error, rounding.error)};
    }
    pack(Operand{bytes, kTile, table_.cols, Element::kInt8}.transposed(), packed_.get() + tile * tile_bytes_);
  }

  Block prepare(Matrix queries, std::size_t first, std::size_t count, RowFilter filter,
                Scratch& scratch) const {
    auto* bytes = scratch.array<std::uint8_t>(count * queries.cols);
    auto* roundings = scratch.array<Rounding>(count);
    for (std::size_t i = 0; i < count; ++i) {
      roundings[i] = quantise(bytes + i * queries.cols, queries.row(first + i), queries.cols,
                              static_cast<float>(query_zero_ - 1), query_zero_);
    }
    return {{bytes, count, queries.cols, Element::kUint8}, roundings, first, filter};
  }

  void scan(const Block& block, Part tiles, std::size_t k, Shortlist* shortlists) const {
    Scratch scratch;
    auto* products = scratch.array<std::int32_t>(block.bytes.rows * kTile);
    for (std::size_t query = 0; query < block.bytes.rows; ++query) shortlists[query].restart(k);
    for (std::size_t tile = tiles.begin; tile < tiles.end && k > 0; ++tile) {
      gemm(products, block.bytes, packed_tile(packed_.get() + tile * tile_bytes_));
      for (std::size_t query = 0; query < block.bytes.rows; ++query) {
        sift(products + query * kTile, tile, block, query, shortlists[query]);
      }
    }
  }

  // Offers the rows of a tile whose upper bound reaches the shortlist's floor. Bounds are in units of the
  // query's scale, which no comparison needs.
  HWY_INLINE void sift(const std::int32_t* products, std::size_t tile, const Block& block, std::size_t query,
                       Shortlist& shortlist) const {
    // Cauchy-Schwarz on both rounding errors, and a little for the arithmetic in fp32.
    const Rounding& q = block.roundings[query];
    const float margin = q.error * limits_[tile].length + (q.length + q.error) * limits_[tile].error +
                         static_cast<float>(table_.cols) * 0.05f;
    const float *scales = &scales_[tile * kTile], *offsets = &offsets_[tile * kTile];
    const auto upper_bounds = [&](std::size_t i) ONWARD_SIMD {
      const Place<Wide> at{i};
      const Lanes<Wide> product{hn::ConvertTo(Wide(), hn::Load(hn::RebindToSigned<Wide>(), products + i))};
      return ((product + margin) * at.load(scales) + at.load(offsets)).raw;
    };

    // Lists the rows without a branch, since which vectors hold one cannot be predicted.
    constexpr std::size_t kWord = 64;
    const auto floor = hn::Set(Wide(), shortlist.floor());
    std::uint64_t words[kTile / kWord], nonzero = 0;
    for (std::size_t word = 0; word < kTile / kWord; ++word) {
      std::uint64_t bits = 0;
#pragma GCC unroll 8
      for (std::size_t i = 0; i < kWord; i += hn::Lanes(Wide())) {
        std::uint16_t mask[4] = {};
        hn::StoreMaskBits(Wide(), hn::Ge(upper_bounds(word * kWord + i), floor),
                          reinterpret_cast<std::uint8_t*>(mask));
        bits |= std::uint64_t{mask[0]} << i;
      }
      words[word] = bits;
      nonzero |= std::uint64_t{bits != 0} << word;
    }

    while (nonzero != 0) {
      const std::size_t word = std::countr_zero(nonzero), i = word * kWord + std::countr_zero(words[word]);
      words[word] &= words[word] - 1;
      nonzero &= ~(std::uint64_t{words[word] == 0} << word);
      const float score = static_cast<float>(products[i]) * scales[i] + offsets[i],
                  reach = margin * scales[i];
      const Index row = tile * kTile + i;
      if (score + reach >= shortlist.floor() && passes(block.filter, block.first + query, row)) {
        shortlist.offer(row, score - reach, score + reach);
      }
    }
  }

  static bool passes(const RowFilter& filter, std::size_t query, Index row) {
    if (!filter.allowed.empty() && filter.allowed[row] == 0) return false;
    return filter.excluded.rows() == 0 || !std::ranges::binary_search(filter.excluded[query], row);
  }

  void rescore(const float* query, const std::vector<Scored>& candidates, std::vector<Scored>& out) const {
    constexpr std::size_t kLookAhead = 8;
    for (std::size_t i = 0; i < candidates.size() + kLookAhead; ++i) {
      if (i < candidates.size()) prefetch_row(table_, candidates[i].row);
      if (i < kLookAhead) continue;
      const Index row = candidates[i - kLookAhead].row;
      out.push_back({row, dot(query, table_.row(row), table_.cols) * row_factor(row)});
    }
  }

  // Queries keep to 7 bits where wider products would saturate.
  const int query_zero_ = features().exact_int8 ? 128 : 64;
  Matrix table_;
  bool unit_rows_;
  std::size_t tiles_, tile_bytes_;
  Buffer packed_;
  // score = product × scale + offset. The offset undoes the queries' zero, and rules out the padding.
  std::vector<float> scales_, offsets_;
  std::vector<Limits> limits_;
};

class Search final : public SearchKernels {
 public:
  std::unique_ptr<RowIndex> index(Matrix table, bool unit_rows) const override {
    return std::make_unique<Int8Index>(table, unit_rows);
  }
};

std::unique_ptr<SearchKernels> make() { return std::make_unique<Search>(); }

}  // namespace
}  // namespace onward::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace onward::cpu {
HWY_EXPORT(make);
std::unique_ptr<SearchKernels> search_kernels() { return HWY_DYNAMIC_DISPATCH(make)(); }
}  // namespace onward::cpu
#endif
