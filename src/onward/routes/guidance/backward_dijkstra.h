#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "onward/network/edge_table.h"
#include "onward/network/reach.h"
#include "onward/routes/guidance/closures.h"
#include "onward/routes/guidance/turn_counts.h"

namespace onward::routes {

// The least cost from any edge to a destination. It searches back from there only as far as it is asked to.
//
// This is Dijkstra's algorithm with buckets in place of a heap, which is three times as fast, and A* if it
// has landmarks and is told the origins. An edge that improves within the current bucket is taken again, so
// the costs are exact.
class BackwardDijkstra {
 public:
  // One of several edges at which a route may end, and what it costs to end there, from zero up.
  struct Goal {
    Index edge;
    float cost;
  };

  // There is a cost for each turn, from zero up and typically about 1. All arguments must outlive this.
  BackwardDijkstra(const Network& network, std::span<const float> costs, const Closures& closures = kAllOpen);
  BackwardDijkstra(const TurnCounts& turn_counts, Metric metric, const Closures& closures = kAllOpen);

  // Any edge may be asked about afterwards, but those on the way from the `origins` are quickest.
  void aim(std::span<const Goal> goals, Route origins);
  void aim(Index destination, Route origins = {}) { aim(std::array{Goal{destination, 0}}, origins); }
  // The first goal's edge, or kNoEdge before the first aim().
  Index destination() const { return goal_parts_.empty() ? kNoEdge : goal_parts_.front(); }

  const Closures& closures() const { return *closures_; }
  bool arrives_from(Index edge) {
    return labels_[edge].cost != kUnreached ||
           (closures_->empty() ? may_arrive_from(edge) : from(edge) != kUnreached);
  }

  // kUnreached if no path leads from the edge. A cost above `limit` may also come back as that.
  float from(Index edge, float limit = kUnreached) {
    const float bound = bound_of(edge);
    if (labels_[edge].cost + bound >= frontier_ && frontier_ <= limit + bound)
      search_until(edge, bound, limit);
    return labels_[edge].cost + bound < frontier_ || waiting_ == 0 ? labels_[edge].cost : kUnreached;
  }

  // After an edge whose cost is known, on the cheapest route. kNoEdge at its goal.
  Index next(Index edge) const { return labels_[edge].next; }
  // The cheapest route from the edge to a goal, with both. Empty if there is none.
  std::vector<Index> route_from(Index edge);

  // How much more than the least it costs to arrive by way of this turn, up to `most`.
  float regret(Turn turn, Index number, float most) {
    const float slack = from(turn.from) - costs_[number];
    if (slack == kUnreached || closures_->closed(number, turn.to)) return most;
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
    float cost, key;  // The key adds the bound.
    Index rest;
  };

  float bound_of(Index edge) const { return landmarks_->bound(origins_, edge); }
  bool may_arrive_from(Index edge) const;
  void search_until(Index edge, float bound, float limit);
  void empty_bucket();
  void put_in_bucket(Index edge, float cost, float key);

  const Network* network_;
  const Reach* reach_;
  std::span<const float> costs_;
  const Closures* closures_;
  const Landmarks *all_landmarks_, *landmarks_;  // The second is blank for a search with no origins.
  Landmarks::Row origins_{};
  std::vector<Index> goal_parts_;  // A goal in each strongly connected part that has one.
  EdgeTable<Label> labels_;
  std::vector<Entry> entries_;
  std::array<Index, kBuckets> firsts_{};  // A ring: the first entry of each bucket from the current one on.
  std::size_t bucket_ = 0, waiting_ = 0;
  double frontier_ = 0;  // An edge with a lower key has its final cost.
};

}  // namespace onward::routes
