#include "onward/trips/gps/tie_order.h"

#include <unordered_map>
#include <utility>

#include "onward/base/error.h"
#include "onward/table/text.h"
#include "onward/trips/plausible_times.h"

namespace onward {
namespace {

// Fixes of one group and one time, as the file has them.
struct Run {
  LonLat first, last;
  double time = kNoTime;
};

// Read the right way, a run ends near where the next in time begins. Each such pair has a vote.
class Joins {
 public:
  void add(Index group, const Fix& fix) {
    if (group == latest_.size()) latest_.emplace_back();
    auto& [before, run] = latest_[group];
    if (fix.time != run.time) {
      vote(before, run);
      before = std::exchange(run, Run{fix.place, fix.place, fix.time});
    }
    run.last = fix.place;
  }

  std::optional<bool> newest_first() && {
    for (const auto& [before, run] : latest_) vote(before, run);
    if (std::max(up_, down_) <= 3 * std::min(up_, down_) + 1) return std::nullopt;
    return up_ > down_;
  }

 private:
  void vote(const Run& a, const Run& b) {
    constexpr double kJitter = 20;  // Metres.
    if (std::isnan(a.time) || (a.first == a.last && b.first == b.last)) return;
    const Run &earlier = a.time < b.time ? a : b, &later = a.time < b.time ? b : a;
    const double down = distance(earlier.last, later.first), up = distance(earlier.first, later.last);
    if (std::max(down, up) > 1.5 * std::min(down, up) + kJitter) ++(up < down ? up_ : down_);
  }

  std::vector<std::pair<Run, Run>> latest_;  // Of each group.
  std::size_t down_ = 0, up_ = 0;            // The votes for reading the rows that way.
};

// Under a clock that never moves, ids that count down are all that is left of a file's direction.
bool trip_ids_fall(std::span<const FixGroup> groups) {
  constexpr std::size_t kFewFalls = 3;
  const auto rank = [&](std::size_t i) {
    return std::pair(groups[i].id.size(), std::string_view(groups[i].id));
  };
  std::size_t falls = 0;
  for (std::size_t i = 1; i < groups.size(); ++i)
    falls += groups[i].kind == FixGroup::Kind::kRows && rank(i) < rank(i - 1) ? 1 : 0;
  return falls > kFewFalls && 5 * falls > 4 * (groups.size() - 1);
}

}  // namespace

bool ties_run_newest_first(const RawFixes& raw, std::size_t first_fix, const std::string& given) {
  if (!given.empty() && given != "oldest-first" && given != "newest-first")
    throw InputError("--row-order {} is neither oldest-first nor newest-first", table::excerpt(given));
  table::TimeDirection direction;
  Joins joins;
  std::unordered_map<Index, Index> numbers;
  bool coarse = true, one_time = true;
  for (std::size_t i = first_fix; i < raw.fixes.size(); ++i) {
    const Fix& fix = raw.fixes[i];
    if (raw.groups[raw.owners[i]].kind == FixGroup::Kind::kTrack) return false;
    if (!fix.is_timed()) continue;
    const Index group = numbers.try_emplace(raw.owners[i], numbers.size()).first->second;
    direction.add(group, whole_seconds(fix.time));
    joins.add(group, fix);
    coarse = coarse && std::fmod(fix.time, 60) == 0;
    one_time = one_time && fix.time == raw.fixes[first_fix].time;
  }
  if (!given.empty()) return given == "newest-first";
  if (numbers.empty()) return false;
  if (const auto by_places = std::move(joins).newest_first()) return *by_places;
  const auto by_times = direction.result();
  const bool unclear = by_times == table::TimeDirection::kUnclear ||
                       (one_time && trip_ids_fall(std::span(raw.groups).subspan(raw.owners[first_fix])));
  // One exact time for all the fixes of a trip is its start, and says nothing of their order.
  if (!unclear || !coarse) return by_times == table::TimeDirection::kNewestFirst;
  throw InputError(
      "{}: the trips come newest first, and the times are too coarse to show which way the fixes of each "
      "run; say which with --row-order oldest-first or newest-first",
      raw.files.back().name);
}

}  // namespace onward
