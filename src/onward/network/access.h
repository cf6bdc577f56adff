#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// What a map's signs say of an edge: who may drive it, and how fast.
namespace onward {

// A set of the kinds of vehicle below.
using Access = std::uint8_t;
constexpr Access kCars = 1, kTaxis = 2, kBuses = 4, kAllVehicles = kCars | kTaxis | kBuses;

// Such as "car taxi bus". Other kinds are passed over.
Access parse_access(std::string_view words);
std::string format_access(Access access);

// Km/h from OpenStreetMap's `maxspeed`, such as "50" or "30 mph". Of a list it takes the first. With no
// number, as in "none" or "PT:urban", it is 0.
float parse_speed_limit(std::string_view text);

}  // namespace onward
