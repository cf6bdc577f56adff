#pragma once

#include "onward/backend/address.h"
#include "onward/backend/cpu/gemm.h"

// How the CPU lays out a FactoredGradient: for each tile of keys, a dense block of queries × keys.
namespace onward::cpu {

// A tile's logits, weights and optimiser state fit in one core's L2 cache together.
inline constexpr std::size_t kKeyTile = 256;

inline std::size_t tile_count(Matrix keys) { return (keys.rows + kKeyTile - 1) / kKeyTile; }

inline Matrix tile_of(Matrix keys, std::size_t tile) {
  return keys.slice(tile * kKeyTile, std::min(kKeyTile, keys.rows - tile * kKeyTile));
}

inline std::byte* tile_weights(FactoredGradient factors, std::size_t tile, Element element) {
  return factors.weights + tile * kKeyTile * factors.query_count * size_of(element);
}

inline void expand_tile(Destination d_tile, FactoredGradient factors, std::size_t tile, Element element) {
  const Operand weights{tile_weights(factors, tile, element), factors.query_count, d_tile.rows, element};
  gemm(numbers(d_tile), weights.transposed(), {factors.queries, factors.query_count, d_tile.cols, element},
       d_tile.add);
}

}  // namespace onward::cpu
