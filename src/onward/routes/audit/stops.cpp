#include "onward/routes/audit/stops.h"

#include <algorithm>

namespace onward::routes {
namespace {

constexpr double kLeastStopSeconds = 120, kStopRadius = 50;
// Metres a second. What a hop took beyond this pace was spent standing.
constexpr double kCrawl = 4;

}  // namespace

std::vector<Stop> find_stops(std::span<const Fix> fixes) {
  std::vector<Stop> stops;
  for (std::size_t first = 0; first + 1 < fixes.size();) {
    std::size_t last = first;
    while (last + 1 < fixes.size() && distance(fixes[first].place, fixes[last + 1].place) <= kStopRadius)
      ++last;
    if (last + 1 == fixes.size()) break;
    const Fix &leaves = fixes[last], &next = fixes[last + 1];
    const double seconds =
        leaves.time - fixes[first].time +
        std::max(next.time - leaves.time - distance(leaves.place, next.place) / kCrawl, 0.0);
    const bool stands = seconds >= kLeastStopSeconds;
    if (stands && distance(fixes[0].place, leaves.place) > 2 * kStopRadius &&
        distance(fixes.back().place, leaves.place) > 2 * kStopRadius)
      stops.push_back({fixes[(first + last) / 2].place, fixes[first].time, seconds});
    // Going on from halfway finds a stay that began among these fixes, and keeps the search linear.
    first = stands ? last + 1 : (first + last) / 2 + 1;
  }
  return stops;
}

}  // namespace onward::routes
