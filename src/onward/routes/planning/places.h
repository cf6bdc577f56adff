#pragma once

#include <cmath>
#include <optional>
#include <vector>

#include "onward/routes/guidance/closures.h"

namespace onward::routes {

constexpr double kFurthestRoad = 1000;  // Metres.

// Where a route starts, passes or ends.
struct Place {
  Index edge = kNoEdge;  // If none, the place is `point`.
  LonLat point{};
  // Degrees clockwise from north. Only roads that run within `heading_range` of it count.
  std::optional<double> heading{};
  double heading_range = 60;
  double radius = kFurthestRoad;  // It may be infinite.
  float offset = NAN;             // Metres along `edge`. Without it, the whole edge is driven.
};

// Whether they are the same coordinates, with no headings that ask for a way round.
inline bool is_same(const Place& a, const Place& b) {
  return a.edge == kNoEdge && b.edge == kNoEdge && a.point == b.point &&
         (!a.heading || !b.heading || a.heading == b.heading);
}

enum class Role : std::uint8_t { kStart, kVia, kEnd };

// A place on a road.
struct Snap {
  Index edge = kNoEdge;
  float offset = 0;    // Metres from the edge's start, of Network::length().
  LonLat point{};      // Only if the network has geometry.
  float distance = 0;  // Metres from the place that was asked for.
};

Snap snap_at(const Network& network, Index edge, float offset, float distance = 0);

// The nearest open edge that suits a place's coordinates, and those at most `slack` metres further. Each
// direction of a road is an edge. Nearest first.
std::vector<Snap> roads_near(const Network& network, const Place& place, double slack,
                             const Closures& closures);
// The same, but the nearest `count`.
std::vector<Snap> nearest_roads(const Network& network, const Place& place, std::size_t count,
                                const Closures& closures = kAllOpen);

}  // namespace onward::routes
