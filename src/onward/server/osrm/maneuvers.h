#pragma once

#include "onward/network/network.h"

// Turn-by-turn directions, in OSRM's terms. They come from the roads' shapes, names and classes alone.
namespace onward::server::osrm {

// The type of maneuver from one edge to the next, such as "turn", or "" if a driver needs no word of it.
std::string_view maneuver_type(const Network& network, Index from, Index to);
Json turn_maneuver(const Network& network, Index from, Index to);
Json intersection(const Network& network, Index from, Index to);

// The same for the first and the last point of a leg, where it runs along `heading`, in radians.
enum class End : std::uint8_t { kDepart, kArrive };
Json end_maneuver(End end, LonLat place, double heading);
Json end_intersection(End end, LonLat place, double heading);

}  // namespace onward::server::osrm
