#pragma once

#include "onward/clicks/entries.h"
#include "onward/clicks/grouping.h"

// Session ids that several users share, as when each user's sessions are numbered from 1.
namespace onward::clicks {

// For each session id, given its clicks in order. `details` is by Entry::arrival, or empty.
std::vector<bool> find_shared_ids(const Jagged<Entry>& by_owner, std::span<const Details> details,
                                  const GroupingRules& rules);

// Guests belong to the one user who clicked in the same visit, if there is just one.
void assign_guests(Entries entries, std::span<Details> details, table::Time gap);

}  // namespace onward::clicks
