#pragma once

#include <span>
#include <vector>

#include "onward/trips/trips.h"

namespace onward::routes {

// Where a vehicle stood for longer than a red light lasts.
struct Stop {
  LonLat place;
  double time, seconds;
};

// Of fixes in order of time, however far apart. A wait at the first or the last is no stop.
std::vector<Stop> find_stops(std::span<const Fix> fixes);

}  // namespace onward::routes
