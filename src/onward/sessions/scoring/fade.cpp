#include "onward/sessions/scoring/fade.h"

#include <algorithm>
#include <cmath>

namespace onward::sessions {
namespace {

constexpr std::size_t kMostPeriods = 28, kSessionsAPeriod = 1000, kClicksASession = 3, kRounds = 100;
// A log has to show that interest fades: so many made-up clicks say that it does not.
constexpr std::size_t kDoubt = 10;

// A click, and the counts from which it was to be foretold.
struct Outcome {
  Rates item, all;
};

void add_outcomes(std::vector<Outcome>& outcomes, const Timeline& timeline, const Trends& trends,
                  std::size_t begin, std::size_t end) {
  const std::size_t stride = timeline.ranks().total(end - begin) / kSessionsAPeriod + 1;
  const std::vector<std::size_t>& offsets = timeline.sessions().offsets;
  for (std::size_t session = begin; session < end; ++session) {
    if (timeline.share().place(session) % stride != 0) continue;
    std::size_t taken = 0;
    for (std::size_t event = offsets[session]; event < offsets[session + 1]; ++event) {
      const Index item = timeline.item(event);
      if (timeline.day(session, event) < trends.clock().now || !trends.is_clicked(item)) continue;
      outcomes.push_back({trends[item].visits, trends.totals()});
      if (++taken == kClicksASession) break;
    }
  }
}

// Each round raises the likelihood, as in expectation-maximisation.
Rates likeliest_weights(const std::vector<Outcome>& outcomes, const Rates& totals, const Ranks& ranks) {
  constexpr std::size_t kCount = kHalfLives.size();
  std::array<double, kCount> weights;
  for (std::size_t i = 0; i < kCount; ++i) weights[i] = 1 / (1.0 + totals[i]);
  for (std::size_t round = 0; round < kRounds; ++round) {
    std::array<double, 2 * kCount> sums{};  // What each half-life explains, and what it was expected to.
    const auto add_parts = [&](double* to, const Rates& rates) {
      double whole = 0;
      for (std::size_t i = 0; i < kCount; ++i) whole += weights[i] * rates[i];
      for (std::size_t i = 0; i < kCount; ++i) to[i] += rates[i] / whole;
    };
    for (const Outcome& outcome : outcomes) {
      add_parts(sums.data(), outcome.item);
      add_parts(sums.data() + kCount, outcome.all);
    }
    ranks.sum(sums);
    for (std::size_t i = 0; i < kCount; ++i) weights[i] *= sums[i] / std::max(sums[kCount + i], 1e-100);
  }
  Rates scaled;
  for (std::size_t i = 0; i < kCount; ++i) scaled[i] = static_cast<float>(weights[i] / weights[0]);
  return scaled;
}

}  // namespace

Fade learn_fade(const Timeline& timeline, std::size_t item_count, const Fade& before) {
  const auto [first, last] = timeline.days(0, timeline.sessions().size());
  const double days = last - first;
  if (2 * days <= std::min<double>(before.days, 2 * kMostPeriods)) return before;
  // A model is commonly trained each night, and so has to foretell a day.
  const double period = timeline.is_dated() ? std::min(1.0, days / 8) : days / 24;
  const std::size_t periods = std::min<double>(kMostPeriods, days / 2 / period);

  Trends trends;
  trends.grow(item_count);
  std::vector<Outcome> outcomes;
  for (std::size_t begin = 0, done = 0; done <= periods; ++done) {
    const std::size_t end = timeline.ended_by(last - static_cast<double>(periods - done) * period);
    add_outcomes(outcomes, timeline, trends, begin, end);
    trends.add(timeline, begin, end, true);
    begin = end;
  }
  if (timeline.ranks().leads()) outcomes.insert(outcomes.end(), kDoubt, {{1}, trends.totals()});
  return {likeliest_weights(outcomes, trends.totals(), timeline.ranks()), days};
}

}  // namespace onward::sessions
