#pragma once

#include <string>
#include <vector>

#include "onward/match/match_traces.h"

// Matches as the tables that users get.
namespace onward {

// The trips and columns of Matches.
std::pair<Trips, std::vector<TripColumn>> piece_table(const Network& network, const Traces& traces,
                                                      const TraceMatches& matches);

// A row for each fix, with its place on the road or why it was dropped, and all the user's own columns.
std::vector<TripColumn> fix_table(const Network& network, const Traces& traces, const TraceMatches& matches);

}  // namespace onward
