#pragma once

#include "onward/clicks/log.h"

// What ranks must settle among themselves when each has kept its share of a log. Each has read every row, so
// all have given the items the same numbers.
namespace onward::clicks {

// Refuses files that differ between the ranks, as copies on several machines may.
void check_same_files(const Log& log, const Texts& ids);

// Fills in Log::share, and the counts of what the other ranks hold.
void place_sessions(Log& log);

// The items of all ranks' sessions, in the order of their first clicks in the whole log.
std::vector<Index> items_by_first_click(const Log& log, std::size_t item_count);

}  // namespace onward::clicks
