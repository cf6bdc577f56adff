#include "onward/routes/guidance/backward_dijkstra.h"

#include <utility>

namespace onward::routes {
namespace {

const Landmarks kNoLandmarks;

}  // namespace

BackwardDijkstra::BackwardDijkstra(const Network& network, std::span<const float> costs,
                                   const Closures& closures)
    : network_(&network),
      reach_(&network.derived<Reach>()),
      costs_(costs),
      closures_(&closures),
      all_landmarks_(&kNoLandmarks),
      landmarks_(&kNoLandmarks),
      labels_(network.edge_count()) {}

BackwardDijkstra::BackwardDijkstra(const TurnCounts& turn_counts, Metric metric, const Closures& closures)
    : BackwardDijkstra(turn_counts.network(), turn_counts.costs(metric), closures) {
  all_landmarks_ = &turn_counts.landmarks()[metric];
}

// One that lies beyond the ring goes into its last bucket, and moves on from there. The rounding of bounds
// can put one before the ring.
inline void BackwardDijkstra::put_in_bucket(Index edge, float cost, float key) {
  const std::size_t bucket = std::clamp<std::int64_t>(key * kBucketsPerCost, bucket_, bucket_ + kBuckets - 1);
  Index& first = firsts_[bucket % kBuckets];
  entries_.push_back({edge, cost, key, first});
  first = entries_.size() - 1;
  ++waiting_;
}

void BackwardDijkstra::aim(std::span<const Goal> goals, Route origins) {
  goal_parts_.clear();
  for (const Goal goal : goals) {
    const auto is_beside = [&](Index edge) { return reach_->parts()[edge] == reach_->parts()[goal.edge]; };
    if (std::ranges::none_of(goal_parts_, is_beside)) goal_parts_.push_back(goal.edge);
  }

  landmarks_ = origins.empty() || all_landmarks_->rows.empty() ? &kNoLandmarks : all_landmarks_;
  origins_.fill(0);
  for (const Index origin : landmarks_->rows.empty() ? Route() : origins) {
    if (!may_arrive_from(origin)) continue;
    const Landmarks::Row& row = landmarks_->rows[origin];
    for (std::size_t i = 0; i < row.size(); ++i) origins_[i] = std::max(origins_[i], row[i]);
  }

  labels_.clear();
  entries_.clear();
  firsts_.fill(kNoEdge);
  float least = goals.empty() ? 0 : kUnreached;
  for (const Goal goal : goals) least = std::min(least, goal.cost + bound_of(goal.edge));
  bucket_ = least * kBucketsPerCost;
  frontier_ = waiting_ = 0;
  for (const Goal goal : goals) {
    if (closures_->closed(goal.edge) || goal.cost >= labels_[goal.edge].cost) continue;
    labels_.change(goal.edge).cost = goal.cost;
    put_in_bucket(goal.edge, goal.cost, goal.cost + bound_of(goal.edge));
  }
}

// As far as can be told without a search, which alone knows what the closures cut off.
bool BackwardDijkstra::may_arrive_from(Index edge) const {
  return !closures_->closed(edge) &&
         std::ranges::any_of(goal_parts_, [&](Index goal) { return reach_->leads(edge, goal); });
}

// In rounds, and not depth first: under A* one bucket may hold whole routes.
void BackwardDijkstra::empty_bucket() {
  const Jagged<Index>& before = network_->predecessors();
  const std::span<const Index> turns = network_->predecessor_turns();
  const double end = static_cast<double>(bucket_ + 1) / kBucketsPerCost;
  for (Index& first = firsts_[bucket_ % kBuckets]; first != kNoEdge;) {
    for (Index entry = std::exchange(first, kNoEdge); entry != kNoEdge; --waiting_) {
      const auto [edge, cost, key, rest] = entries_[entry];
      entry = rest;
      if (cost != labels_[edge].cost) continue;
      if (key >= end) {
        put_in_bucket(edge, cost, key);
        continue;
      }
      for (std::size_t at = before.offsets[edge], last = before.offsets[edge + 1]; at < last; ++at) {
        const Index other = before.values[at];
        const float total = cost + costs_[turns[at]];
        if (total >= labels_[other].cost || closures_->closed(turns[at], other)) continue;
        labels_.change(other) = {total, edge};
        put_in_bucket(other, total, total + bound_of(other));
      }
    }
  }
  ++bucket_;
  // One unit for the rounding of the bounds, and one for that of the sums.
  frontier_ = end - 2 * landmarks_->unit;
}

void BackwardDijkstra::search_until(Index edge, float bound, float limit) {
  if (labels_[edge].cost == kUnreached && !may_arrive_from(edge)) return;
  while (waiting_ > 0 && labels_[edge].cost + bound >= frontier_ && frontier_ <= limit + bound)
    empty_bucket();
}

std::vector<Index> BackwardDijkstra::route_from(Index edge) {
  std::vector<Index> route;
  if (from(edge) == kUnreached) return route;
  for (; edge != kNoEdge; edge = next(edge)) route.push_back(edge);
  return route;
}

}  // namespace onward::routes
