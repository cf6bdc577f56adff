#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <functional>
#include <vector>

#include "onward/network/edge_table.h"
#include "onward/network/network.h"

namespace onward {

// The bookkeeping of Dijkstra's algorithm or A* over edges, for callers with several starts or moves of their
// own. A search takes time only for the edges that it reaches.
//
//   search.offer(origin, 0);
//   for (Index edge = 0; (edge = search.settle_next()) != kNoEdge;)
//     for (const Index next : network.successors()[edge]) search.offer(next, search.cost(edge) + 1, edge);
class EdgeSearch {
 public:
  explicit EdgeSearch(const Network& network) : labels_(network.edge_count()) {}

  // Forgets the last search.
  void clear() {
    labels_.clear();
    queue_.clear();
  }

  // Final once the edge is settled. Until then an upper bound, or kUnreached.
  float cost(Index edge) const { return labels_[edge].cost; }
  // The edge from which the search came to this one.
  Index parent(Index edge) const { return labels_[edge].parent; }

  // A start's parent may be any number that is no edge. An `estimate` of the cost still to come makes the
  // search A*.
  void offer(Index edge, float cost, Index parent = kNoEdge, float estimate = 0) {
    if (labels_[edge].settled || !(cost < labels_[edge].cost)) return;
    labels_.change(edge) = {cost, parent};
    // Floats from zero up sort as their bits do, so one integer comparison orders by cost, then by edge.
    queue_.push_back(std::uint64_t{std::bit_cast<std::uint32_t>(std::max(0.0F, cost + estimate))} << 32 |
                     edge);
    std::push_heap(queue_.begin(), queue_.end(), std::greater());
  }

  // Returns kNoEdge when no edge is left whose cost and estimate are within `limit`.
  Index settle_next(float limit = kUnreached) {
    while (!queue_.empty() &&
           std::bit_cast<float>(static_cast<std::uint32_t>(queue_.front() >> 32)) <= limit) {
      const auto edge = static_cast<Index>(queue_.front());
      std::pop_heap(queue_.begin(), queue_.end(), std::greater());
      queue_.pop_back();
      if (labels_[edge].settled) continue;
      labels_.change(edge).settled = true;
      return edge;
    }
    return kNoEdge;
  }

 private:
  struct Label {
    float cost = kUnreached;
    Index parent = kNoEdge;
    bool settled = false;
  };

  EdgeTable<Label> labels_;
  std::vector<std::uint64_t> queue_;
};

}  // namespace onward
