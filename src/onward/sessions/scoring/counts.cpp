#include "onward/sessions/scoring/counts.h"

#include <numeric>

#include "onward/sessions/scoring/fade.h"

namespace onward::sessions {

Counter::Counter(const Counts& before, const Timeline& timeline, const std::vector<std::size_t>& clicks)
    : before_(before),
      timeline_(timeline),
      clicks_(clicks),
      fade_(learn_fade(timeline, clicks.size(), before.trends.fade())) {}

Counts Counter::before(std::size_t place, std::span<const Index> wanted) const {
  return of_first(timeline_.before(place), wanted);
}

Counts Counter::all() const {
  std::vector<Index> items(clicks_.size());
  std::iota(items.begin(), items.end(), 0);
  return of_first(timeline_.sessions().size(), items);
}

Counts Counter::of_first(std::size_t sessions, std::span<const Index> wanted) const {
  Trends trends = before_.trends;
  trends.set_fade(fade_);
  trends.grow(clicks_.size());
  trends.add(timeline_, 0, sessions);
  trends.rank(clicks_);
  const Clock &then = before_.trends.clock(), &clock = trends.clock();
  const double days = then.dated == clock.dated ? std::max(clock.now - then.now, 0.0) : 0;
  CoVisits co_visits = before_.co_visits.with(timeline_, sessions, wanted, days, clock.now);
  return {std::move(trends), std::move(co_visits)};
}

}  // namespace onward::sessions
