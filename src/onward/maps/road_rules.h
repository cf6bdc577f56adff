#pragma once

#include <functional>
#include <string_view>

// What OpenStreetMap's tags mean for a car.
namespace onward {

// A tag's value by its key, or "" if there is no such tag.
using Tags = std::function<std::string_view(const char*)>;

// Relative to the order of a way's nodes. Neither, for a way that is no public road.
struct Directions {
  bool forward = false, backward = false;
};

Directions drivable_directions(const Tags& way);

bool blocks_cars(const Tags& node);

// Such as "no_left_turn", or "" if the relation does not bind cars at all hours.
std::string_view turn_restriction(const Tags& relation);

}  // namespace onward
