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

// Rows are multiplied a tile at a time. Of each group, every 16th row of a tile, only the best three scores
// are kept, which takes no branch. After a span of tiles those are compared with the best of all.
constexpr std::size_t kTile = 512, kGroups = 16, kGroupRows = kTile / kGroups, kSpan = 128;
constexpr std::size_t kQueryBlock = 128, kTileGrain = 16, kCachedTiles = 512;
// The offset of a row that cannot be returned. It is finite, because a score's low bits will hold its place.
constexpr float kRuledOut = -1e38f;

struct alignas(64) Leaders {
  float best[kGroups], second[kGroups], third[kGroups];
};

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

// One query times a tile, read once from start to end. A library product reads in strides, which from main
// memory takes twice as long.
HWY_INLINE void stream_product(std::int32_t* products, Operand query, Operand tile) {
  constexpr std::size_t kAhead = 4096;
  const hn::RebindToSigned<Wide> ints;
  const hn::Rebind<std::int8_t, Wide> bytes;
  std::fill_n(products, kTile, 0);
  for (std::size_t k = 0; k < tile.rows; ++k) {
    const auto factor = hn::Set(ints, static_cast<const std::uint8_t*>(query.data)[k]);
    const auto* row = static_cast<const std::int8_t*>(tile.data) + k * kTile;
    prefetch(row + kAhead, kTile);
#pragma GCC unroll 32
    for (std::size_t i = 0; i < kTile; i += hn::Lanes(ints)) {
      const auto term = hn::Mul(factor, hn::PromoteTo(ints, hn::Load(bytes, row + i)));
      hn::Store(hn::Add(hn::Load(ints, products + i), term), ints, products + i);
    }
  }
}

// A tile's offsets, with those of rows that are not allowed ruled out.
HWY_INLINE void rule_out(float* filtered, const float* offsets, std::span<const std::uint8_t> allowed) {
  std::fill(filtered + allowed.size(), filtered + kTile, kRuledOut);
  for_lanes(allowed.size(), [=](auto at) ONWARD_SIMD {
    const typename decltype(at)::Tag floats;
    const hn::RebindToSigned<decltype(floats)> ints;
    const auto flags = hn::PromoteTo(
        ints, hn::LoadU(hn::Rebind<std::uint8_t, decltype(floats)>(), allowed.data() + at.offset));
    const auto refused = hn::RebindMask(floats, hn::Eq(flags, hn::Zero(ints)));
    at.store(filtered, {hn::IfThenElse(refused, at.all(kRuledOut).raw, at.load(offsets).raw)});
  });
}

// score = product × scale + offset
HWY_INLINE void find_leaders(Leaders& leaders, const std::int32_t* products, const float* scales,
                             const float* offsets) {
  const hn::RebindToSigned<Wide> ints;
  const auto high_bits = hn::Set(ints, -static_cast<std::int32_t>(kGroupRows));
  for (std::size_t group = 0; group < kGroups; group += hn::Lanes(Wide())) {
    auto best = hn::Set(Wide(), kRuledOut), second = best, third = best;
#pragma GCC unroll 32
    for (std::int32_t place = 0; place < static_cast<std::int32_t>(kGroupRows); ++place) {
      const Place<Wide> at{place * kGroups + group};
      const Lanes<Wide> product{hn::ConvertTo(Wide(), hn::Load(ints, products + at.offset))};
      const auto bits = hn::BitCast(ints, (product * at.load(scales) + at.load(offsets)).raw);
      const auto score = hn::BitCast(Wide(), hn::OrAnd(hn::Set(ints, place), bits, high_bits));
      const auto beaten = hn::Min(best, score);
      third = hn::Max(third, hn::Min(second, beaten));
      second = hn::Max(second, beaten);
      best = hn::Max(best, score);
    }
    hn::StoreU(best, Wide(), leaders.best + group);
    hn::StoreU(second, Wide(), leaders.second + group);
    hn::StoreU(third, Wide(), leaders.third + group);
  }
}

// A bit for each group whose best score reaches the threshold.
HWY_INLINE std::uint32_t groups_reaching(const Leaders& leaders, float threshold) {
  std::uint32_t groups = 0;
  for (std::size_t group = 0; group < kGroups; group += hn::Lanes(Wide())) {
    std::uint8_t mask[8] = {};
    hn::StoreMaskBits(Wide(), hn::Ge(hn::LoadU(Wide(), leaders.best + group), hn::Set(Wide(), threshold)),
                      mask);
    groups |= (mask[0] | std::uint32_t{mask[1]} << 8) << group;
  }
  return groups;
}

class Int8Index final : public RowIndex {
 public:
  Int8Index(Matrix table, bool unit_rows)
      : table_(table),
        unit_rows_(unit_rows),
        tiles_((table.rows + kTile - 1) / kTile),
        layout_(tiles_ <= kCachedTiles ? Layout::kPacked : Layout::kRows),
        tile_bytes_(packed_bytes(tile_at(nullptr), layout_)),
        bytes_(allocate(tiles_ * tile_bytes_)),
        factors_(allocate(3 * tiles_ * kTile * sizeof(float))),
        scales_(reinterpret_cast<float*>(factors_.get())),
        offsets_(scales_ + tiles_ * kTile),
        row_factors_(offsets_ + tiles_ * kTile),
        limits_(tiles_) {
    std::fill(offsets_ + table.rows, offsets_ + tiles_ * kTile, kRuledOut);
    parallel_for(tiles_, 1, [&](Part part) {
      for (std::size_t tile = part.begin; tile < part.end; ++tile) pack_tile(tile);
    });
  }

  Jagged<Scored> top_k(Matrix queries, std::size_t k, RowFilter filter) const override {
    // The lists belong to the calling thread, and the reference lets the others reach them.
    thread_local std::vector<Shortlist> reused;
    std::vector<Shortlist>& shortlists = reused;
    const std::size_t parts = part_count(tiles_, kTileGrain);
    shortlists.resize(std::max(shortlists.size(), parts * kQueryBlock));
    const auto excluded = [&](std::size_t query) {
      return filter.excluded.rows() > 0 ? filter.excluded[query] : std::span<const Index>();
    };

    Jagged<Scored> best;
    for_each_block(0, queries.rows, kQueryBlock, [&](std::size_t first, std::size_t count) {
      Scratch scratch;
      const Block block = round_queries(queries.slice(first, count), scratch);
      parallel_for(tiles_, kTileGrain, [&](Part part) {
        Shortlist* lists = &shortlists[part.index * kQueryBlock];
        // Looking for as many more as are excluded keeps them out of the inner loop.
        for (std::size_t i = 0; i < count; ++i)
          lists[i].restart(std::clamp<std::size_t>(k, 1, table_.rows) + excluded(first + i).size());
        for (std::size_t tile = part.begin; tile < part.end; tile += kSpan) {
          scan(block, tile, std::min(kSpan, part.end - tile), filter.allowed, lists);
        }
      });

      for (std::size_t i = 0; i < count; ++i) {
        for (std::size_t part = 0; part < parts; ++part) {
          std::vector<Scored>& candidates = shortlists[part * kQueryBlock + i].finish();
          std::erase_if(candidates, [&](const Scored& candidate) {
            return candidate.row >= table_.rows ||
                   (!filter.allowed.empty() && filter.allowed[candidate.row] == 0) ||
                   std::ranges::binary_search(excluded(first + i), candidate.row);
          });
          rescore(row_at(queries, first + i), candidates, best.values);
        }
        keep_best(best, k);
      }
    });
    return best;
  }

 private:
  // Some queries in unsigned bytes.
  struct Block {
    Operand bytes;
    const Rounding* roundings;
  };

  // The largest Rounding::length and Rounding::error in a tile, each times its row's scale.
  struct Limits {
    float length = 0, error = 0;
  };

  Operand tile_at(const std::byte* data) const { return {data, table_.cols, kTile, Element::kInt8, layout_}; }

  void pack_tile(std::size_t tile) {
    Scratch scratch;
    auto* bytes = scratch.array<std::int8_t>(kTile * table_.cols);
    std::fill_n(bytes, kTile * table_.cols, 0);
    Limits limits;
    for (std::size_t row = tile * kTile; row < std::min(table_.rows, (tile + 1) * kTile); ++row) {
      const Rounding rounding =
          quantise(bytes + row % kTile * table_.cols, row_at(table_, row), table_.cols, 127, 0);
      row_factors_[row] = unit_rows_ ? 1 / std::sqrt(square_length(row_at(table_, row), table_.cols)) : 1;
      const float scale = scales_[row] = rounding.scale * row_factors_[row];
      offsets_[row] = -scale * rounding.sum * static_cast<float>(query_zero_);
      limits = {std::max(limits.length, scale * rounding.length),
                std::max(limits.error, scale * rounding.error)};
    }
    limits_[tile] = limits;
    pack(Operand{bytes, kTile, table_.cols, Element::kInt8}.transposed(), bytes_.get() + tile * tile_bytes_,
         layout_);
  }

  Block round_queries(Matrix queries, Scratch& scratch) const {
    auto* bytes = scratch.array<std::uint8_t>(queries.size());
    auto* roundings = scratch.array<Rounding>(queries.rows);
    for (std::size_t i = 0; i < queries.rows; ++i) {
      roundings[i] = quantise(bytes + i * queries.cols, row_at(queries, i), queries.cols,
                              static_cast<float>(query_zero_ - 1), query_zero_);
    }
    return {{bytes, queries.rows, queries.cols, Element::kUint8}, roundings};
  }

  void scan(const Block& block, std::size_t first_tile, std::size_t tiles,
            std::span<const std::uint8_t> allowed, Shortlist* shortlists) const {
    const std::size_t queries = block.bytes.rows;
    Scratch scratch;
    auto* products = scratch.array<std::int32_t>(queries * kTile);
    auto* leaders = scratch.array<Leaders>(queries * tiles);
    auto* filtered = scratch.array<float>(kTile);
    for (std::size_t t = 0; t < tiles; ++t) {
      const std::size_t first_row = (first_tile + t) * kTile;
      const float* offsets = &offsets_[first_row];
      if (!allowed.empty()) {
        rule_out(filtered, offsets, allowed.subspan(first_row, std::min(kTile, allowed.size() - first_row)));
        offsets = filtered;
      }
      const Operand tile = tile_at(bytes_.get() + (first_tile + t) * tile_bytes_);
      if (queries == 1 && layout_ == Layout::kRows) {
        stream_product(products, block.bytes, tile);
      } else {
        gemm(products, block.bytes, tile);
      }
      for (std::size_t query = 0; query < queries; ++query) {
        find_leaders(leaders[query * tiles + t], products + query * kTile, &scales_[first_row], offsets);
      }
    }
    for (std::size_t query = 0; query < queries; ++query) {
      harvest({leaders + query * tiles, tiles}, first_tile, block.roundings[query], shortlists[query]);
    }
  }

  // Bounds are in units of the query's scale, which no comparison needs.
  void harvest(std::span<const Leaders> leaders, std::size_t first_tile, Rounding query,
               Shortlist& shortlist) const {
    // Cauchy-Schwarz on both rounding errors, and a little for fp32 and the lost low bits.
    const float per_length = query.error + 0.002f * std::sqrt(static_cast<float>(table_.cols));
    const auto margin_of = [&](std::size_t t) {
      return per_length * limits_[first_tile + t].length +
             (query.length + query.error) * limits_[first_tile + t].error;
    };
    // The best of a few times k sets of rows give nearly as high a floor as all the leaders would.
    const std::size_t merged = leaders.size() * kGroups / (4 * shortlist.k()) + 1;
    for (std::size_t first = 0; first < leaders.size(); first += merged) {
      float bounds[kGroups];
      for (std::size_t group = 0; group < kGroups; group += hn::Lanes(Wide())) {
        auto bound = hn::Set(Wide(), kRuledOut);
        for (std::size_t t = first; t < std::min(first + merged, leaders.size()); ++t) {
          bound = hn::Max(bound, (Place<Wide>{group}.load(leaders[t].best) - margin_of(t)).raw);
        }
        hn::StoreU(bound, Wide(), bounds + group);
      }
      for (const float bound : bounds) shortlist.add_lower_bound(bound);
    }
    for (std::size_t t = 0; t < leaders.size(); ++t) {
      const float margin = margin_of(t), threshold = shortlist.floor() - margin;
      for (auto groups = groups_reaching(leaders[t], threshold); groups != 0; groups &= groups - 1) {
        const std::size_t group = std::countr_zero(groups), first_row = (first_tile + t) * kTile + group;
        const float best = leaders[t].best[group], second = leaders[t].second[group],
                    third = leaders[t].third[group];
        const std::size_t leader = std::bit_cast<std::uint32_t>(best) % kGroupRows,
                          runner_up = std::bit_cast<std::uint32_t>(second) % kGroupRows;
        shortlist.add_candidate(first_row + leader * kGroups, best + margin);
        if (second < threshold) continue;
        shortlist.add_candidate(first_row + runner_up * kGroups, second + margin);
        if (third < threshold) continue;
        for (std::size_t place = 0; place < kGroupRows; ++place) {
          if (place != leader && place != runner_up)
            shortlist.add_candidate(first_row + place * kGroups, third + margin);
        }
      }
    }
  }

  void rescore(const float* query, const std::vector<Scored>& candidates, std::vector<Scored>& out) const {
    constexpr std::size_t kLookAhead = 12;
    for (std::size_t i = 0; i < candidates.size() + kLookAhead; ++i) {
      if (i < candidates.size()) prefetch_row(table_, candidates[i].row);
      if (i < kLookAhead) continue;
      const Index row = candidates[i - kLookAhead].row;
      out.push_back({row, dot(query, row_at(table_, row), table_.cols) * row_factors_[row]});
    }
  }

  // Makes a row of the k best values that were added since the last.
  static void keep_best(Jagged<Scored>& best, std::size_t k) {
    const auto begin = best.values.begin() + best.offsets.back();
    const auto end = begin + std::min<std::size_t>(k, best.values.end() - begin);
    std::nth_element(begin, end, best.values.end());
    std::sort(begin, end);
    best.values.erase(end, best.values.end());
    best.end_row();
  }

  // Queries keep to 7 bits where wider products would saturate.
  const int query_zero_ = features().exact_int8 ? 128 : 64;
  Matrix table_;
  bool unit_rows_;
  std::size_t tiles_;
  Layout layout_;  // The library's own is the faster only while the table fits in the cache.
  std::size_t tile_bytes_;
  Buffer bytes_, factors_;
  // A row's offset undoes the queries' zero.
  float *scales_, *offsets_, *row_factors_;
  std::vector<Limits> limits_;
};

class Search final : public SearchKernels {
 public:
  std::unique_ptr<RowIndex> index(Matrix table, bool unit_rows) const override {
    return std::make_unique<Int8Index>(table, unit_rows);
  }
};

void add_to(Backend& backend) { backend.search = std::make_unique<Search>(); }

}  // namespace
}  // namespace onward::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
ONWARD_DISPATCH(add_search)
#endif
