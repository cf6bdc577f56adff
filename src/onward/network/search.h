#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <functional>
#include <limits>
#include <vector>

#include "onward/network/network.h"

namespace onward {

constexpr float kUnreached = std::numeric_limits<float>::infinity();

// Dijkstra's algorithm over edges, so that turns can have costs. Each thread keeps one and reuses it: a
// search takes time only for the edges that it reaches.
//
//   search.start_at(destination);
//   search.backward([&](Turn turn, Index) { return network.length(turn.to); },
//                   [&](Index edge) { return edge == origin; });
//   search.cost(origin); search.trail(origin);
class EdgeSearch {
 public:
  explicit EdgeSearch(const Network& network) : network_(&network), labels_(network.edge_count()) {}

  // Forgets the last search.
  void clear() {
    for (const Index edge : reached_) labels_[edge] = {};
    reached_.clear();
    queue_.clear();
  }

  void start_at(Index edge) {
    clear();
    offer(edge, 0);
  }

  // Settles edges, cheapest first, along legal turns. `turn_cost(Turn, turn number)` is at least zero, or
  // kUnreached to bar the turn. Returns the first edge for which `stop(edge)` is true, or kNoEdge once all
  // that can be reached is settled. Another call carries on from there.
  template <class TurnCost, class Stop>
  Index forward(const TurnCost& turn_cost, const Stop& stop) {
    return run(network_->successors(), stop, [&](Index edge, Index next, Index at) {
      return turn_cost(Turn{edge, next}, at);
    });
  }

  // The same against the direction of travel. Turns are still given in the direction of travel.
  template <class TurnCost, class Stop>
  Index backward(const TurnCost& turn_cost, const Stop& stop) {
    const auto numbers = network_->predecessor_turns();
    return run(network_->predecessors(), stop, [&](Index edge, Index before, Index at) {
      return turn_cost(Turn{before, edge}, numbers[at]);
    });
  }

  // Final once the edge is settled. Until then an upper bound, or kUnreached.
  float cost(Index edge) const { return labels_[edge].cost; }
  bool settled(Index edge) const { return labels_[edge].settled; }
  // The edge from which the search came to this one.
  Index parent(Index edge) const { return labels_[edge].parent; }

  // From a reached edge back to the start: in the order of travel after backward(), reversed after forward().
  std::vector<Index> trail(Index edge) const {
    std::vector<Index> edges;
    for (; edge < labels_.size(); edge = parent(edge)) edges.push_back(edge);
    return edges;
  }

  // The two steps of a search, for callers with several starts or moves of their own. A start's parent may
  // be any number that is no edge. An `estimate` of the cost still to come makes the search A*.
  void offer(Index edge, float cost, Index parent = kNoEdge, float estimate = 0) {
    Label& label = labels_[edge];
    if (label.settled || !(cost < label.cost)) return;
    if (label.cost == kUnreached) reached_.push_back(edge);
    label.cost = cost;
    label.parent = parent;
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
      labels_[edge].settled = true;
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

  template <class Stop, class LinkCost>
  Index run(const Jagged<Index>& links, const Stop& stop, const LinkCost& link_cost) {
    for (Index edge = settle_next(); edge != kNoEdge; edge = settle_next()) {
      for (std::size_t at = links.offsets[edge]; at < links.offsets[edge + 1]; ++at) {
        const Index other = links.values[at];
        if (!settled(other)) offer(other, cost(edge) + link_cost(edge, other, static_cast<Index>(at)), edge);
      }
      if (stop(edge)) return edge;
    }
    return kNoEdge;
  }

  const Network* network_;
  std::vector<Label> labels_;
  std::vector<Index> reached_;
  std::vector<std::uint64_t> queue_;
};

}  // namespace onward
