#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "onward/network/edge_table.h"
#include "onward/network/reach.h"

namespace onward::routes {

// The least cost from any edge to one destination. It searches back from there only as far as it is asked to.
//
// This is Dijkstra's algorithm with buckets in place of a heap, which is three times as fast. An edge that
// improves within the current bucket is taken again, so the costs are exact.
class BackwardDijkstra {
 public:
  // There is a cost for each turn, from zero up and typically about 1. Both arguments must outlive this.
  BackwardDijkstra(const Network& network, std::span<const float> costs)
      : network_(&network), reach_(&network.derived<Reach>()), costs_(costs), labels_(network.edge_count()) {}

  void aim(Index destination);
  // kNoEdge before the first aim().
  Index destination() const { return destination_; }

  bool arrives_from(Index edge) const {
    return labels_[edge].cost != kUnreached || reach_->leads(edge, destination_);
  }

  // kUnreached if no path leads from the edge. A cost above `limit` may also come back as that.
  float from(Index edge, float limit = kUnreached) {
    if (!is_final(edge) && frontier_ <= limit) search_until(edge, limit);
    return is_final(edge) ? labels_[edge].cost : kUnreached;
  }

  // The cheapest route from the edge to the destination, with both. Empty if there is none.
  std::vector<Index> route_from(Index edge);

  // How much more than the least it costs to arrive by way of this turn, up to `most`.
  float regret(Turn turn, Index number, float most) {
    const float slack = from(turn.from) - costs_[number];
    if (slack == kUnreached) return most;
    return std::clamp(from(turn.to, slack + most) - slack, 0.0f, most);
  }

 private:
  static constexpr std::size_t kBucketsPerCost = 16, kBuckets = 512;

  struct Label {
    float cost = kUnreached;
    Index next = kNoEdge;
  };
  // In a bucket's list.
  struct Entry {
    Index edge;
    float cost;
    Index rest;
  };

  bool is_final(Index edge) const { return labels_[edge].cost < frontier_; }
  void search_until(Index edge, float limit);
  void empty_bucket();
  void put_in_bucket(Index edge, float cost);

  const Network* network_;
  const Reach* reach_;
  std::span<const float> costs_;
  Index destination_ = kNoEdge;
  EdgeTable<Label> labels_;
  std::vector<Entry> entries_;
  std::array<Index, kBuckets> firsts_{};  // A ring: the first entry of each bucket from the current one on.
  std::size_t bucket_ = 0, waiting_ = 0;
  double frontier_ = 0;  // Where the current bucket begins. Lower costs are final.
};

}  // namespace onward::routes
