#pragma once

#include <span>

#include "onward/trips/gps/traces.h"

// What can be told of one trace once it is read and sorted by time.
namespace onward {

// Whether the places are equal, or one is the other with fewer digits.
bool same_but_for_rounding(LonLat a, LonLat b);

// Moves the fixes that were not exported twice to the front, and returns them.
std::span<Fix> without_copies(std::span<Fix> trace);

// Whether the trace keeps leaping to and fro faster than a car can, as the fixes of several vehicles do.
bool mixes_vehicles(std::span<const Fix> trace);

}  // namespace onward
