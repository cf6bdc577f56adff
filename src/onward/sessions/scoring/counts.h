#pragma once

#include "onward/sessions/scoring/co_visits.h"
#include "onward/sessions/scoring/trends.h"

namespace onward::sessions {

// What a model has counted in its logs: sums over all sessions, by item and by pair of items.
struct Counts {
  Trends trends;
  CoVisits co_visits;

  bool empty() const { return trends.empty(); }
};

// A log that is being added to a model's counts. If ranks share it, each makes the same calls.
class Counter {
 public:
  // The model now has an item for each of `clicks`. All arguments must outlive this.
  Counter(const Counts& before, const Timeline& timeline, const std::vector<std::size_t>& clicks);

  const Timeline& timeline() const { return timeline_; }
  // The counts as of a place in the whole log, with co-visits only of the `wanted` items, which ascend.
  Counts before(std::size_t place, std::span<const Index> wanted) const;
  Counts all() const;

 private:
  Counts of_first(std::size_t sessions, std::span<const Index> wanted) const;

  const Counts& before_;
  const Timeline& timeline_;
  const std::vector<std::size_t>& clicks_;
  Fade fade_;
};

}  // namespace onward::sessions
