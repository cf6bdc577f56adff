#include "onward/routes/planning/places.h"

#include <algorithm>

#include "onward/network/edge_index.h"

namespace onward::routes {
namespace {

// Metres of Network::length().
float offset_of(const Network& network, NearbyEdge near) {
  const float shape_length = network.derived<EdgeIndex>().shape_length(near.edge);
  return shape_length > 0 ? std::min(near.along / shape_length, 1.0f) * network.length(near.edge) : 0;
}

bool runs_along(const Network& network, NearbyEdge near, const Place& place) {
  if (!place.heading) return true;
  constexpr float kStretch = 3;  // Metres either side.
  const float offset = offset_of(network, near);
  const double road =
      bearing(place_on(network, near.edge, std::max(offset - kStretch, 0.0f)),
              place_on(network, near.edge, std::min(offset + kStretch, network.length(near.edge))));
  return std::abs(angle_between(road, *place.heading * kRadiansPerDegree)) <=
         place.heading_range * kRadiansPerDegree;
}

// Looks in ever wider circles, until it has the nearest `count` and all up to `slack` metres beyond the
// first.
std::vector<Snap> search(const Network& network, const Place& place, std::size_t count, double slack,
                         const Closures& closures) {
  constexpr double kFirstReach = 25, kWholeEarth = 4e7;
  const double furthest = std::min(place.radius, kWholeEarth);
  std::vector<NearbyEdge> found;
  for (double reach = kFirstReach + slack;; reach *= 2) {
    network.derived<EdgeIndex>().within(place.point, std::min(reach, furthest), found);
    std::erase_if(found, [&](NearbyEdge near) {
      return closures.closed(near.edge) || !runs_along(network, near, place);
    });
    std::ranges::sort(found, {}, [](NearbyEdge near) { return std::pair(near.distance, near.edge); });
    if (!(reach < furthest) || (found.size() >= count && found.front().distance + slack <= reach)) break;
  }
  std::vector<Snap> snaps;
  for (const NearbyEdge near : found) {
    if (snaps.size() >= count && near.distance >= found.front().distance + slack) break;
    snaps.push_back(snap_at(network, near.edge, offset_of(network, near), near.distance));
  }
  return snaps;
}

}  // namespace

Snap snap_at(const Network& network, Index edge, float offset, float distance) {
  if (!network.has_geometry()) return {edge, offset, {}, distance};
  // Whole edges need no index of the map.
  const LonLat point = offset <= 0                      ? network.start(edge)
                       : offset >= network.length(edge) ? network.end(edge)
                                                        : place_on(network, edge, offset);
  return {edge, offset, point, distance};
}

std::vector<Snap> roads_near(const Network& network, const Place& place, double slack,
                             const Closures& closures) {
  return search(network, place, 1, slack, closures);
}

std::vector<Snap> nearest_roads(const Network& network, const Place& place, std::size_t count,
                                const Closures& closures) {
  return count == 0 ? std::vector<Snap>() : search(network, place, count, 0, closures);
}

}  // namespace onward::routes
