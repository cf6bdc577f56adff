#include "onward/sessions/scoring/evidence.h"

#include <bit>
#include <cmath>

#include "onward/base/hash.h"
#include "onward/base/random.h"

namespace onward::sessions {
namespace {

// How many of a session's newest clicks count for having seen an item, and for what goes with them.
constexpr std::size_t kLongestHistory = 200, kRecent = 8;
constexpr std::size_t kOneHiddenIn = 16;
// Added to an item's visits, so that one shared session of two rare items is no perfect match.
constexpr float kShrinkage = 2;

// Within 0.06 of the natural logarithm, and far cheaper.
float rough_log(float x) {
  return static_cast<float>(std::bit_cast<std::int32_t>(x) - std::bit_cast<std::int32_t>(1.0f)) *
         8.262958e-8f;
}

float log_count(float count) { return rough_log(1 + count); }

}  // namespace

bool Evidence::is_counted(Index item) const {
  return counts_.trends.is_clicked(item) && (hiding_ == 0 || Random{hiding_, item}.below(kOneHiddenIn) != 0);
}

void Evidence::describe(SessionView session, std::span<const Scored> candidates, std::vector<Clues>& out) {
  const std::span<const Index> clicks = session.last(kLongestHistory).items();
  out.resize(out.size() + candidates.size());
  clues_ = std::span(out).last(candidates.size());
  places_.clear();
  // Most look-ups are of items that are not there, which a sparse table tells at once.
  if (places_.bucket_count() < 8 * candidates.size()) places_.rehash(8 * candidates.size());
  for (Index place = 0; place < candidates.size(); ++place) {
    __builtin_prefetch(&counts_.trends[candidates[place].row]);
    places_.emplace(candidates[place].row, place);
  }
  const Clues::Context context = context_of(clicks);
  for (Index place = 0; place < candidates.size(); ++place) {
    clues_[place].network = {(candidates[place].score - 6) / 2};
    clues_[place].context = context;
    clues_[place].trend = trend_of(candidates[place].row);
  }
  add_seen(clicks);
  add_together(clicks);
  if (!items_.categories.empty()) add_categories(clicks, candidates);
}

Clues* Evidence::find(Index item) const {
  const auto found = places_.find(item);
  return found == places_.end() ? nullptr : &clues_[found->second];
}

Clues::Context Evidence::context_of(std::span<const Index> clicks) {
  sorted_.assign(clicks.begin(), clicks.end());
  std::ranges::sort(sorted_);
  const float distinct = std::unique(sorted_.begin(), sorted_.end()) - sorted_.begin(),
              length = clicks.size();
  return {rough_log(length) - 1.5f, 4 * (length - distinct) / (length + 1),
          rough_log(std::ranges::count(clicks, clicks.back())),
          log_count(counts_.trends[clicks.back()].visits[0]) / 2 - 1.5f};
}

Clues::Trend Evidence::trend_of(Index item) const {
  if (!is_counted(item)) return {1, 0, 0, 0, {}};
  const Trends& trends = counts_.trends;
  const Rates& visits = trends[item].visits;
  Clues::Trend trend{0,
                     rough_log(trends.share(item) * static_cast<float>(trends.clicked_count()) + 1e-3f) / 2,
                     log_count(visits[0]) / 2 - 1.5f,
                     rough_log((trends[item].returns + 1) / (visits[0] + 4)) + 1.5f,
                     {}};
  const float share = visits[0] / trends.totals()[0];
  for (std::size_t i = 0; i < trend.rises.size(); ++i)
    trend.rises[i] = rough_log((visits[i + 1] + 1) / (share * trends.totals()[i + 1] + 1));
  return trend;
}

void Evidence::add_seen(std::span<const Index> clicks) const {
  for (std::size_t i = 0; i < clicks.size(); ++i) {
    Clues* clues = find(clicks[i]);
    if (clues == nullptr) continue;
    const std::size_t age = clicks.size() - 1 - i;
    Clues::Seen& seen = clues->seen;
    seen.at_all = 1;
    seen.last = age == 0 ? 1 : 0;
    seen.before_last += age == 1 ? 1 : 0;
    seen.recency = 2 - log_count(static_cast<float>(age)) / 2;
    seen.clicks += 1;
    seen.after_last += i > 0 && clicks[i - 1] == clicks.back() ? 1 : 0;
  }
  for (Clues& clues : clues_) {
    if (clues.seen.at_all == 0) continue;
    clues.seen.clicks = rough_log(clues.seen.clicks);
    clues.seen.after_last = log_count(clues.seen.after_last);
  }
}

void Evidence::add_together(std::span<const Index> clicks) const {
  const Trends& trends = counts_.trends;
  float weight = 1;
  for (std::size_t age = 0; age < std::min(kRecent, clicks.size()); ++age, weight *= 0.8f) {
    const Index item = clicks[clicks.size() - 1 - age];
    if (!is_counted(item)) continue;
    const float visits = trends[item].visits[0] + kShrinkage;
    for (const CoVisits::Neighbour& other : counts_.co_visits[item]) {
      Clues* clues = find(other.item);
      if (clues == nullptr || clues->trend.unclicked != 0) continue;
      Clues::Together& together = clues->together;
      const float follows = other.follows / (visits + trends[item].returns),
                  cosine =
                      other.item == item
                          ? 0
                          : other.together / std::sqrt(visits * (trends[other.item].visits[0] + kShrinkage));
      if (age == 0) {
        together = {log_count(other.follows), follows, 0, log_count(other.together), cosine, 0, 0, 0, 0};
      } else if (age == 1) {
        together.follows_before = follows;
        together.cosine_before = cosine;
      }
      together.cosine_sum += weight * cosine;
      together.cosine_most = std::max(together.cosine_most, cosine);
      together.links += weight / 2;
    }
  }
  for (Clues& clues : clues_) {
    Clues::Together& t = clues.together;
    if (t.links == 0) continue;
    for (float* share :
         {&t.follows_share, &t.follows_before, &t.cosine, &t.cosine_before, &t.cosine_sum, &t.cosine_most})
      *share = log_count(50 * *share) / 2;
  }
}

void Evidence::add_categories(std::span<const Index> clicks, std::span<const Scored> candidates) const {
  std::array<std::uint64_t, kRecent> recent{};
  const std::size_t count = std::min(kRecent, clicks.size());
  for (std::size_t age = 0; age < count; ++age)
    recent[age] = hash_of(items_.category(clicks[clicks.size() - 1 - age]));
  for (std::size_t place = 0; place < candidates.size(); ++place) {
    const std::string_view name = items_.category(candidates[place].row);
    if (name.empty()) continue;
    const std::uint64_t category = hash_of(name);
    clues_[place].category = {category == recent[0] ? 1.0f : 0.0f,
                              static_cast<float>(std::ranges::count(recent, category)) / count};
  }
}

}  // namespace onward::sessions
