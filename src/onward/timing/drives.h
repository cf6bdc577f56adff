#pragma once

#include <optional>
#include <vector>

#include "onward/base/random.h"
#include "onward/timing/leg.h"

namespace onward::timing {

// A leg that was driven, and what it took. It points into its Trips.
struct Drive {
  Leg leg;
  float seconds;
  std::span<const float> entry_times{};  // As Trips has them.
  Index row = 0;

  // From entering one edge until entering another, or to the end. It needs the entry times.
  Drive part(std::size_t first, std::size_t end) const;
  // What was left of it at some moment, if its entry times show that.
  std::optional<Drive> some_rest(Random& random) const;
};

Leg leg_of(const Trips& trips, std::size_t row);
// The rows whose durations are known.
std::vector<Drive> drives_of(const Trips& trips);

}  // namespace onward::timing
