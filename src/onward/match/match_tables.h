#pragma once

#include <string>
#include <vector>

#include "onward/match/match_traces.h"

// Matches as the tables that users get.
namespace onward {

struct PieceTable {
  Trips trips;
  std::vector<TripColumn> columns;
};

// A row for each piece, in the order of the traces. Of the user's own columns, it has those that hold one
// value throughout each trace.
PieceTable piece_table(const Network& network, const Traces& traces, const Matches& matches);

// A row for each fix, with its place on the road or why it was dropped, and all the user's own columns.
std::vector<TripColumn> fix_table(const Network& network, const Traces& traces, const Matches& matches);

}  // namespace onward
