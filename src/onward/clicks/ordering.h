#pragma once

#include "onward/clicks/grouping.h"

namespace onward::clicks {

// Puts the sessions in the order of their last clicks.
void sort_sessions(Grouping& grouping, const Texts& owners);

// Fills the log's sessions and names in that order, without the copies. Items keep their numbers.
void gather_sessions(const Grouping& grouping, const Texts& owners, bool owners_are_users, Log& log);

}  // namespace onward::clicks
