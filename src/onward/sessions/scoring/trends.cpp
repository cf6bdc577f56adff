#include "onward/sessions/scoring/trends.h"

#include <algorithm>
#include <cmath>

namespace onward::sessions {
namespace {

// An unclicked item is half as new once a typical one has had so many visits.
constexpr float kPatience = 8;
// Keeps an item that was ever clicked from counting as new again.
constexpr float kLeastVisits = 1e-20f;
constexpr std::size_t kColumns = kHalfLives.size() + 1;

struct Tallies {
  std::vector<double> items;  // For each, its visits and then its returns.
  std::size_t clicks = 0, visits = 0;
};

// A session visits an item at most once a day, so no bot makes a trend.
Tallies tally(const Timeline& timeline, std::size_t begin, std::size_t end, bool again, double now,
              std::size_t item_count) {
  struct Visit {
    Index session = -1;
    float age = 0;
  };
  std::vector<Visit> latest(item_count);
  Tallies tallies{std::vector<double>(item_count * kColumns)};
  const std::vector<std::size_t>& offsets = timeline.sessions().offsets;
  for (Index session = begin; session < end; ++session) {
    for (std::size_t event = offsets[session]; event < offsets[session + 1]; ++event) {
      const Index item = timeline.item(event);
      const float age = now - timeline.day(session, event);
      const bool returns = latest[item].session == session && latest[item].age - age < 1;
      if (!returns) latest[item] = {session, age};
      if (!again && timeline.is_learned(event)) continue;
      const Rates weights = faded(age);
      double* sums = &tallies.items[item * kColumns];
      for (std::size_t i = 0; i < weights.size() && !returns; ++i) sums[i] += weights[i];
      if (returns) sums[weights.size()] += weights[0];
      ++tallies.clicks;
      tallies.visits += returns ? 0 : 1;
    }
  }
  timeline.ranks().sum(tallies.items);
  return {std::move(tallies.items), timeline.ranks().total(tallies.clicks),
          timeline.ranks().total(tallies.visits)};
}

}  // namespace

const Trends::Record Trends::kNew{};

Rates faded(double days) {
  Rates weights;
  double weight = std::exp2(-days / kHalfLives[0]);
  for (float& each : weights) {
    each = weight < kLeastVisits ? 0 : static_cast<float>(weight);
    weight = static_cast<double>(each) * each * each * each;
  }
  weights[0] = std::max(weights[0], kLeastVisits);
  return weights;
}

void Trends::add(const Timeline& timeline, std::size_t begin, std::size_t end, bool again) {
  const double last = timeline.days(begin, end).second;
  if (std::isinf(last)) return;
  Clock& clock = clock_[0];
  if (clock.clicks == 0 || (timeline.is_dated() && clock.dated == 0)) clock.now = last;
  const double now = std::max(clock.now, last);
  const Rates kept = faded(now - clock.now);
  const Tallies tallies = tally(timeline, begin, end, again, now, records_.size());
  for (Index item = 0; item < records_.size(); ++item) {
    Record& record = records_[item];
    const double* sums = &tallies.items[item * kColumns];
    const float least = is_clicked(item) ? kLeastVisits : 0;
    for (std::size_t i = 0; i < kept.size(); ++i) {
      const double visits = static_cast<double>(kept[i]) * record.visits[i] + sums[i];
      record.visits[i] = visits < kLeastVisits ? 0 : static_cast<float>(visits);
    }
    record.visits[0] = std::max(record.visits[0], least);
    record.returns = static_cast<float>(kept[0] * record.returns + sums[kept.size()]);
  }
  clock = {now, clock.clicks + tallies.clicks, timeline.is_dated() ? 1 : clock.dated};
  sum_up();
  count_missed(tallies.visits);
}

// A typical item is the one that a random visit is to.
void Trends::count_missed(double visits) {
  double typical_share = 0;
  for (Index item = 0; item < records_.size(); ++item) typical_share += std::pow(share(item), 2);
  for (Index item = 0; item < met_; ++item)
    records_[item].missed += is_clicked(item) ? 0 : static_cast<float>(visits * typical_share);
}

void Trends::sum_up() {
  std::array<double, kHalfLives.size()> totals{};
  for (const Record& record : records_) {
    for (std::size_t i = 0; i < totals.size(); ++i) totals[i] += record.visits[i];
  }
  std::ranges::copy(totals, totals_.begin());
}

void Trends::rank(const std::vector<std::size_t>& clicks) {
  std::vector<Scored> shares;
  for (Index item = 0; item < records_.size(); ++item) {
    if (is_clicked(item)) shares.push_back({item, share(item)});
  }
  std::ranges::stable_sort(shares, [&](const Scored& a, const Scored& b) {
    return std::pair(a.score, clicks[a.row]) > std::pair(b.score, clicks[b.row]);
  });
  popular_.resize(shares.size());
  std::ranges::transform(shares, popular_.begin(), &Scored::row);
}

float Trends::novelty(Index item) const { return 1 / (1 + (*this)[item].missed / kPatience); }

Rates Trends::mixture() const {
  Rates parts;
  for (std::size_t i = 0; i < parts.size(); ++i)
    parts[i] = fade().weights[i] * totals_[i] / weighted(totals_);
  return parts;
}

void Trends::read(ModelReader& file, std::size_t item_count) {
  file.read("trends.items", records_);
  file.read("trends.popular", popular_);
  file.read("trends.clock", clock_);
  file.read("trends.fade", fade_);
  sum_up();
  std::vector<bool> listed(records_.size());
  for (const Index item : popular_) {
    if (!is_clicked(item) || listed[item]) file.refuse_as_damaged("its popular items are out of range");
    listed[item] = true;
  }
  if (records_.size() > item_count || clock_.size() != 1 || fade_.size() != 1 || !std::isfinite(clock().now))
    file.refuse_as_damaged("its trends do not fit its items");
}

void Trends::add_to(ModelWriter& file) const {
  file.add("trends.items", records_);
  file.add("trends.popular", popular_);
  file.add("trends.clock", clock_);
  file.add("trends.fade", fade_);
}

}  // namespace onward::sessions
