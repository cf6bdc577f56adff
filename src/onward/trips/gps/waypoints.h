#pragma once

#include <span>
#include <vector>

#include "onward/trips/gps/traces.h"

namespace onward {

// The mean of a run of fixes that lie close together. Averaging takes the jitter out of stops, and leaves
// a trace at 1 Hz no more work than its length deserves.
struct Waypoint {
  LonLat place;
  double arrival = 0, departure = 0;
  std::size_t fixes = 1;
};

// Whether no car could get from one fix to the other, allowing for their noise.
bool is_too_fast(double metres, double seconds);

// Leaves out the fixes that leap away and back faster than a car can.
std::vector<Waypoint> make_waypoints(std::span<const Fix> fixes);

// Whether the road between two waypoints in a row can be inferred, as across a tunnel, or would be a guess.
bool can_bridge(const Waypoint& from, const Waypoint& to, double metres);

}  // namespace onward
