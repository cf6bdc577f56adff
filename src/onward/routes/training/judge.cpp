#include "onward/routes/training/judge.h"

#include <algorithm>

#include "onward/geo/polyline.h"

namespace onward::routes {
namespace {

using Line = std::vector<Offset>;

constexpr double kNearMetres = 50;

double length_of(const Line& line) {
  double sum = 0;
  for (std::size_t i = 1; i < line.size(); ++i) sum += (line[i] - line[i - 1]).length();
  return sum;
}

// A point every 10 m, or fewer on a line that a stray fix has made very long.
Line evenly_along(const Line& line) {
  constexpr double kStep = 10, kMostPoints = 2000;
  const double length = length_of(line), steps = std::min(std::floor(length / kStep) + 1, kMostPoints);
  Line points{line.front()};
  double before = 0;
  for (std::size_t i = 1; i < line.size(); ++i) {
    const Offset way = line[i] - line[i - 1];
    for (double share = 0; (share = (points.size() * length / steps - before) / way.length()) < 1;)
      points.push_back({line[i - 1].x + share * way.x, line[i - 1].y + share * way.y});
    before += way.length();
  }
  return points;
}

// Each search begins at the segment where the last one ended.
double share_near(std::span<const Offset> points, const Line& line) {
  const std::size_t segments = line.size() - 1;
  std::size_t near = 0, at = 0;
  for (const Offset point : points) {
    for (std::size_t tried = 0; tried < segments; ++tried, at = at + 1 == segments ? 0 : at + 1) {
      if (distance_to_segment(point, line[at], line[at + 1]) > kNearMetres) continue;
      ++near;
      break;
    }
  }
  return static_cast<double>(near) / static_cast<double>(points.size());
}

}  // namespace

Agreement judge(std::span<const LonLat> planned, std::span<const Fix> fixes) {
  if (planned.empty()) return {};
  const LocalPlane plane(planned.front());
  Line plan, driven;
  for (const LonLat point : planned) plan.push_back(plane(point));
  for (const Fix& fix : fixes) driven.push_back(plane(fix.place));
  const double precision = share_near(evenly_along(plan), driven),
               recall = share_near(evenly_along(driven), plan);
  return {2 * precision * recall / std::max(precision + recall, 1e-9),
          share_near(std::span(driven).subspan(1, driven.size() - 2), plan),
          std::abs(length_of(plan) / length_of(driven) - 1)};
}

}  // namespace onward::routes
