#pragma once

#include <string_view>
#include <utility>
#include <vector>

#include "onward/network/access.h"

// What OpenStreetMap's tags mean for each kind of vehicle.
namespace onward {

// The rules ask for many keys, and their lengths tell most apart at once.
struct Tags {
  std::vector<std::pair<std::string_view, std::string_view>> pairs;

  // A tag's value by its key, or "" if there is no such tag.
  std::string_view operator()(std::string_view key) const {
    for (const auto& [own, value] : pairs) {
      if (own == key) return value;
    }
    return "";
  }
};

// What holds in one direction of a way.
struct Signs {
  Access access = 0;
  float speed_limit = 0;
};

// Relative to the order of a way's nodes. Both are closed for a way that is no public road.
struct Directions {
  Signs forward, backward;

  Access access() const { return forward.access | backward.access; }
};

Directions drivable_directions(const Tags& way);

// Whether a vehicle could drive the way, whatever its signs say. A pedestrian street counts, and a path does
// not.
bool is_street(const Tags& way);

// Those that cannot pass a barrier at the node.
Access stopped_vehicles(const Tags& node);

// Such as "no_left_turn", or "" if the relation does not bind that kind of vehicle at all hours.
std::string_view turn_restriction(const Tags& relation, Access vehicle);

}  // namespace onward
