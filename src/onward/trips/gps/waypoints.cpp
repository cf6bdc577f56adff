#include "onward/trips/gps/waypoints.h"

#include <array>

#include "onward/network/profile.h"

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
std::size_t end_of_spike(const Fix& before, std::span<const Fix> fixes, std::size_t at) {
  const LocalPlane plane(before.place);
  const auto too_fast = [&](const Fix& fix) {
    return is_too_fast(plane(fix.place).length(), fix.time - before.time);
  };
  if (!too_fast(fixes[at])) return at;
  for (std::size_t i = at + 1; i <= at + kLongestSpike && i < fixes.size(); ++i) {
    if (!too_fast(fixes[i]) && plane(fixes[i].place).length() < plane(fixes[at].place).length()) return i;
  }
  return at;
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

bool is_too_fast(double metres, double seconds) { return metres > 100 + kCar.top_speed * seconds; }

std::vector<Waypoint> make_waypoints(std::span<const Fix> fixes) {
  std::vector<Waypoint> points;
  for (std::size_t i = 0; i < fixes.size(); ++i) {
    if (i > 0) i = end_of_spike(fixes[i - 1], fixes, i);
    points.push_back({fixes[i].place, fixes[i].time, fixes[i].time});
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

bool can_bridge(const Waypoint& from, const Waypoint& to, double metres) {
  const double seconds = to.arrival - from.departure;
  const bool too_far = metres > 10'000, too_fast = metres > 1000 + kCar.top_speed * seconds;
  const bool too_long = metres > 500 && seconds > 600;
  return !too_far && !too_fast && !too_long;
}

}  // namespace onward
