#include "onward/trips/gps/waypoints.h"

#include <algorithm>
#include <array>

namespace onward {
namespace {

constexpr std::size_t kLongestSpike = 5;
constexpr double kJitterRadius = 15;  // Metres.

// The longer a receiver stands, the further its fixes wander.
struct Stop {
  double seconds, radius;
};
constexpr std::array<Stop, 3> kStops{{{45, 30}, {90, 50}, {180, 80}}};

// If fixes[at] begins a spike, the first fix that is back near `before`. Otherwise `at`.
std::size_t end_of_spike(const Fix& before, std::span<const Fix> fixes, std::size_t at,
                         const Profile& profile) {
  const LocalPlane plane(before.place);
  const auto too_fast = [&](const Fix& fix) {
    return is_too_fast(plane(fix.place).length(), fix.time - before.time, profile);
  };
  if (!too_fast(fixes[at])) return at;
  for (std::size_t i = at + 1; i <= at + kLongestSpike && i < fixes.size(); ++i) {
    if (!too_fast(fixes[i]) && plane(fixes[i].place).length() < plane(fixes[at].place).length()) return i;
  }
  return at;
}

// If fixes[at] begins a replay of the last few places under new times, the first fix after it. Otherwise
// `at`.
std::size_t end_of_replay(std::span<const Fix> fixes, std::size_t at) {
  constexpr std::size_t kLookBack = 16;
  constexpr double kLeastLeap = 30;  // Metres. The fixes of a vehicle that stands repeat by chance.
  const LonLat place = fixes[at].place, last = fixes[at - 1].place;
  std::size_t original = at - std::min(at, kLookBack);
  while (original < at && fixes[original].place != place) ++original;
  if (original == at || place == last) return at;
  double driven = 0;
  for (std::size_t i = original + 1; i < at; ++i) driven += distance(fixes[i - 1].place, fixes[i].place);
  // A second lap joins on to the first, but a replay leaps back.
  const double leap = distance(last, place);
  if (leap < kLeastLeap || 2 * leap < driven) return at;
  std::size_t end = at + 1;
  while (end < fixes.size() && ++original < at && fixes[original].place == fixes[end].place) ++end;
  if (fixes[end - 1].place != place) return end;
  // One place may also be passed again on the way back, but then the drive goes on from there.
  return end < fixes.size() && distance(last, fixes[end].place) < distance(place, fixes[end].place) ? end
                                                                                                    : at;
}

// Absorbs into `mean` the leading waypoints that lie within `radius` of it, and returns how many.
std::size_t absorb(Waypoint& mean, std::span<const Waypoint> rest, double radius) {
  const LocalPlane plane(mean.place);
  std::size_t count = 0;
  for (const Waypoint& next : rest) {
    if ((plane(next.place) - plane(mean.place)).length() > radius) break;
    mean.fixes += next.fixes;
    mean.place = towards(mean.place, next.place, static_cast<double>(next.fixes) / mean.fixes);
    mean.departure = next.departure;
    mean.last_fix = next.last_fix;
    ++count;
  }
  return count;
}

// Merges each run that stays within `radius` of its mean and that `accept` agrees to.
template <class Accept>
std::vector<Waypoint> merge_runs(std::span<const Waypoint> rest, double radius, const Accept& accept) {
  std::vector<Waypoint> merged;
  while (!rest.empty()) {
    Waypoint mean = rest.front();
    std::size_t run = 1 + absorb(mean, rest.subspan(1), radius);
    if (accept(mean)) {
      merged.push_back(mean);
    } else {
      run = 1 + run / 8;  // Moving on by a share of the run keeps the whole pass linear.
      merged.insert(merged.end(), rest.begin(), rest.begin() + run);
    }
    rest = rest.subspan(run);
  }
  return merged;
}

}  // namespace

bool is_too_fast(double metres, double seconds, const Profile& profile) {
  return metres > 100 + profile.top_speed * seconds;
}

std::vector<bool> find_spikes(std::span<const Fix> fixes, const Profile& profile) {
  std::vector<bool> spikes(fixes.size());
  for (std::size_t i = 1; i < fixes.size(); ++i) {
    const std::size_t end = std::max(end_of_replay(fixes, i), end_of_spike(fixes[i - 1], fixes, i, profile));
    for (; i < end; ++i) spikes[i] = true;
  }
  return spikes;
}

std::vector<Waypoint> make_waypoints(std::span<const Fix> fixes, const std::vector<bool>& spikes) {
  std::vector<Waypoint> points;
  for (std::size_t i = 0; i < fixes.size(); ++i) {
    if (!spikes[i]) points.push_back({fixes[i].place, fixes[i].time, fixes[i].time, i, i});
  }
  if (points.size() > 2) {
    // The first and last fix stay as they are, so that the trip keeps its full length.
    auto inner = merge_runs(std::span(points).subspan(1, points.size() - 2), kJitterRadius,
                            [](const Waypoint&) { return true; });
    points.erase(points.begin() + 1, points.end() - 1);
    points.insert(points.begin() + 1, inner.begin(), inner.end());
  }
  for (const Stop stop : kStops) {
    points = merge_runs(points, stop.radius,
                        [=](const Waypoint& run) { return run.departure - run.arrival >= stop.seconds; });
  }
  return points;
}

bool can_bridge(const Waypoint& from, const Waypoint& to, double metres, const Profile& profile) {
  const double seconds = to.arrival - from.departure;
  const bool too_far = metres > 10'000, too_fast = metres > 1000 + profile.top_speed * seconds;
  const bool too_long = metres > 500 && seconds > 600;
  return !too_far && !too_fast && !too_long;
}

}  // namespace onward
