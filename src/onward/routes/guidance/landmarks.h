#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "onward/network/network.h"

namespace onward::routes {

// The least costs to every edge from a few that lie far apart. By the triangle inequality they bound the cost
// between any two edges, which gives a search its direction (Goldberg and Harrelson, 2005). Closing edges
// only raises costs, so the bounds still hold.
struct Landmarks {
  static constexpr std::size_t kCount = 16;
  static constexpr float kLargestUnit = 4;
  using Row = std::array<std::int16_t, kCount>;

  std::vector<Row> rows;  // For each edge, its costs in whole units. With no rows, every bound is 0.
  float unit = 0;

  // At most a unit more than the least cost to the edge from any whose row is nowhere above `origins`.
  float bound(const Row& origins, Index edge) const {
    if (rows.empty()) return 0;
    const Row& row = rows[edge];
    std::int16_t most = 0;
    for (std::size_t i = 0; i < kCount; ++i)
      most = std::max(most, static_cast<std::int16_t>(row[i] - origins[i]));
    return unit * most;
  }

  bool fits(const Network& network) const {
    return (rows.empty() || rows.size() == network.edge_count()) && unit >= 0 && unit <= kLargestUnit;
  }
};

// There is a cost for each turn.
Landmarks find_landmarks(const Network& network, std::span<const float> costs);

}  // namespace onward::routes
