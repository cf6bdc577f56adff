#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "onward/match/match_traces.h"
#include "onward/trips/gps/trace_reader.h"

namespace onward {

constexpr Index kNoTrace = ~Index{0};

struct TripInput {
  Trips trips;  // As TripReader leaves them: two edges or more, and every turn legal.
  TripCounts counts;
  // Set if some files held raw GPS.
  std::optional<TraceCounts> gps = {};
  std::optional<MatchCounts> matching = {};
  Traces traces = {};                    // All that were matched to roads, or could not be,
  std::vector<TraceMatch> matches = {};  // and what became of each.
  std::vector<Index> trace_of_row = {};  // kNoTrace for the rows of trip files. Empty on a grid.

  Json summary() const;
  std::vector<std::string> notes() const;  // For people.
};

// Reads matched trips and raw GPS alike, and matches the GPS. Refuses files that give no trip at all.
TripInput open_trips(const Network& network, const table::Sources& sources, const TripOptions& options = {});

// The same, but first the GPS corrects the map. `network` is replaced by the one that the trips are on.
TripInput open_trips_and_correct(std::shared_ptr<const Network>& network, const table::Sources& sources,
                                 const TripOptions& options = {});

// Of traces that are at hand. It refuses none, so there may be no trip.
TripInput trips_of(const Network& network, Traces traces);

}  // namespace onward
