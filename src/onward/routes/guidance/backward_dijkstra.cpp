#include "onward/routes/guidance/backward_dijkstra.h"

namespace onward::routes {

// One that lies beyond the ring goes into its last bucket, and moves on from there.
inline void BackwardDijkstra::put_in_bucket(Index edge, float cost) {
  const std::size_t bucket = std::min<std::int64_t>(cost * kBucketsPerCost, bucket_ + kBuckets - 1);
  Index& first = firsts_[bucket % kBuckets];
  entries_.push_back({edge, cost, first});
  first = entries_.size() - 1;
  ++waiting_;
}

void BackwardDijkstra::aim(Index destination) {
  destination_ = destination;
  labels_.clear();
  entries_.clear();
  firsts_.fill(kNoEdge);
  bucket_ = waiting_ = 0;
  frontier_ = 0;
  labels_.change(destination).cost = 0;
  put_in_bucket(destination, 0);
}

void BackwardDijkstra::empty_bucket() {
  const Jagged<Index>& before = network_->predecessors();
  const std::span<const Index> turns = network_->predecessor_turns();
  frontier_ = static_cast<double>(bucket_ + 1) / kBucketsPerCost;
  for (Index& first = firsts_[bucket_ % kBuckets]; first != kNoEdge; --waiting_) {
    const auto [edge, cost, rest] = entries_[first];
    first = rest;
    if (cost != labels_[edge].cost) continue;
    if (cost >= frontier_) {
      put_in_bucket(edge, cost);
      continue;
    }
    for (std::size_t at = before.offsets[edge], end = before.offsets[edge + 1]; at < end; ++at) {
      const Index other = before.values[at];
      const float total = cost + costs_[turns[at]];
      if (total >= labels_[other].cost) continue;
      labels_.change(other) = {total, edge};
      put_in_bucket(other, total);
    }
  }
  ++bucket_;
}

void BackwardDijkstra::search_until(Index edge, float limit) {
  if (limit == kUnreached && !arrives_from(edge)) return;
  while (waiting_ > 0 && !is_final(edge) && frontier_ <= limit) empty_bucket();
}

std::vector<Index> BackwardDijkstra::route_from(Index edge) {
  std::vector<Index> route;
  if (from(edge) == kUnreached) return route;
  for (; edge != kNoEdge; edge = labels_[edge].next) route.push_back(edge);
  return route;
}

}  // namespace onward::routes
