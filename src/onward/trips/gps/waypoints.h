#pragma once

#include <span>
#include <vector>

#include "onward/network/profile.h"
#include "onward/trips/gps/traces.h"

namespace onward {

// The mean of a run of fixes that lie close together. Averaging takes the jitter out of stops, and leaves
// a trace at 1 Hz no more work than its length deserves.
struct Waypoint {
  LonLat place;
  double arrival = 0, departure = 0;
  std::size_t first_fix = 0, last_fix = 0;
  std::size_t fixes = 1;  // Those between the two, less any spikes.
};

// Whether no vehicle could get from one fix to the other, allowing for their noise.
bool is_too_fast(double metres, double seconds, const Profile& profile = kCar);

// Marks the fixes that leap away and back faster than a vehicle can, and those that a tracker sent again.
std::vector<bool> find_spikes(std::span<const Fix> fixes, const Profile& profile);

std::vector<Waypoint> make_waypoints(std::span<const Fix> fixes, const std::vector<bool>& spikes);

// Whether the road between two waypoints in a row can be inferred, as across a tunnel, or would be a guess.
bool can_bridge(const Waypoint& from, const Waypoint& to, double metres, const Profile& profile);

}  // namespace onward
