#pragma once

#include <cmath>
#include <span>
#include <string_view>

#include "onward/trips/trips.h"

namespace onward::timing {

// A drive along connected edges, of which the first and last may be driven in part.
struct Leg {
  std::span<const Index> edges{};
  // Metres along the first edge to the start, and along the last to the end. NaN stands for somewhere on it.
  float from_offset = NAN, to_offset = NAN;
  double depart = kNoTime;  // Without it, the answer is for a typical time.
  std::string_view vehicle{};
  bool under_way = false;  // The vehicle is moving at the start, so there is no wait to set off.
  bool drives_on = false;  // It does not stop at the end.
};

// In seconds.
struct Duration {
  float p10 = 0, median = 0, p90 = 0;
};

// What is known of the route. Drivers stray from a plan, so its time is longer and less certain. They stray
// more from one that may not take the roads which their traces opened.
enum class Basis : std::uint8_t { kPath, kPlan, kPlanOnGivenMap };

}  // namespace onward::timing
