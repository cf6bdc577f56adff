#pragma once

#include <string>
#include <vector>

#include "onward/match/trace_match.h"
#include "onward/trips/gps/traces.h"

namespace onward {

struct MatchCounts {
  std::size_t traces = 0, pieces = 0;
  std::size_t broken_traces = 0;  // Matched in several pieces.
  std::size_t cut_short = 0;      // Begin or end far from any piece.
  // Traces with no piece, by cause.
  std::size_t stationary = 0, swapped = 0, off_map = 0, no_route = 0;
  // Fixes, as TraceMatch sorts them.
  std::size_t matched = 0, spikes = 0, off_road = 0, stray = 0;
  double seconds = 0;

  Json summary() const;
  std::vector<std::string> notes() const;
};

struct Matches {
  std::vector<TraceMatch> traces;
  MatchCounts counts;
};

// Matches on all threads, with the same result on any number of them. Refuses traces that cannot be meant
// for this map, with the likely cause.
Matches match_traces(const Network& network, const Traces& traces);

// Matches some of them again, on a network that has changed. The counts stay until count_matches().
void match_again(const Network& network, const Traces& traces, std::span<const Index> which,
                 Matches& matches);
void count_matches(const Network& network, const Traces& traces, Matches& matches);

}  // namespace onward
