#pragma once

#include <optional>
#include <string>
#include <vector>

#include "onward/match/match_traces.h"
#include "onward/trips/gps/trace_reader.h"

namespace onward {

struct TripInput {
  Trips trips;  // As TripReader leaves them: two edges or more, and every turn legal.
  TripCounts counts;
  // Set if some files held raw GPS.
  std::optional<TraceCounts> gps = {};
  std::optional<MatchCounts> matching = {};

  Json summary() const;
  std::vector<std::string> notes() const;  // For people.
};

// Reads matched trips and raw GPS alike, and matches the GPS. Refuses files that give no trip at all.
TripInput open_trips(const Network& network, const table::Sources& sources, const TripOptions& options = {});

}  // namespace onward
