#pragma once

#include <string>
#include <vector>

#include "onward/trips/gps/traces.h"

namespace onward {

struct MatchCounts {
  std::size_t traces = 0, pieces = 0;
  std::size_t broken_traces = 0;  // Matched in several pieces.
  // Traces with no piece, by cause.
  std::size_t stationary = 0, swapped = 0, off_map = 0, no_route = 0;
  // Fixes, as TraceMatch sorts them.
  std::size_t matched = 0, spikes = 0, off_road = 0, stray = 0;
  double seconds = 0;

  Json summary() const;
  std::vector<std::string> notes() const;
};

// One row a piece, in the order of the traces.
struct Matches {
  Trips trips;
  std::vector<TripColumn>
      columns;  // piece, confidence, fixes, length_m, and vehicle_id and entry_s if known.
  MatchCounts counts;
  std::vector<std::size_t> first_rows{0};  // Of each trace, and then the number of rows.
};

// Matches on all threads, with the same result on any number of them. Refuses traces that cannot be meant
// for this map, with the likely cause.
Matches match_traces(const Network& network, const Traces& traces);

}  // namespace onward
