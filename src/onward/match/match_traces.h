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

struct TraceMatches {
  std::vector<TraceMatch> traces;
  MatchCounts counts;
};

// Matches on all threads, with the same result on any number of them.
TraceMatches match_each(const Network& network, const Traces& traces);
// Refuses traces that cannot be meant for this map, with the likely cause.
void refuse_misfit(const Network& network, const Traces& traces, const MatchCounts& counts);

// Matches some of them again, on a network that has changed. The counts stay until count_matches().
void match_again(const Network& network, const Traces& traces, std::span<const Index> which,
                 TraceMatches& matches);
void count_matches(const Network& network, const Traces& traces, TraceMatches& matches);

// Also as write_trips() takes them: a row for each piece, in the order of the traces. Of the user's own
// columns, it has those that hold one value throughout each trace.
struct Matches : TraceMatches {
  Trips trips = {};
  std::vector<TripColumn> columns = {};
};

// Matches, and refuses a misfit.
Matches match_traces(const Network& network, const Traces& traces);

}  // namespace onward
