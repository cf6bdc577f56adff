#pragma once

#include "onward/timing/drives.h"
#include "onward/timing/travel_times.h"
#include "onward/train/monitor.h"

namespace onward::timing {

struct FitOptions {
  table::TimeZone zone = table::TimeZone();
  std::uint64_t seed = 1;
  const TravelTimes* previous = nullptr;  // To go on from. It may be for another version of the map.
};

struct Fitted {
  TravelTimes times;            // Calibrated for paths.
  std::vector<Drive> held_out;  // They were not trained on, and so can calibrate plans too.
};

// Fewer drives than this teach nothing that the map does not say.
constexpr std::size_t kLeastDrives = 20;

// The monitor hears only of steps.
Fitted fit(std::shared_ptr<const Network> network, std::vector<Drive> drives, const FitOptions& options,
           Monitor& monitor);

}  // namespace onward::timing
