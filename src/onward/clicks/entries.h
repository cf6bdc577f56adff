#pragma once

#include <span>

#include "onward/clicks/click_store.h"

// The clicks of one owner, while they are put in order.
namespace onward::clicks {

struct Entry {
  table::Time time;
  Index arrival, item;  // Its place in the bucket, and so in the files.
};
using Entries = std::span<Entry>;

// Unsigned, since two times can be further apart than a Time holds.
inline bool further_apart(const Entry& earlier, const Entry& later, table::Time gap) {
  return static_cast<std::uint64_t>(later.time) - earlier.time > static_cast<std::uint64_t>(gap);
}

// Calls `body(visit)` for each run of clicks with no silence longer than `gap`.
template <class Body>
void for_each_visit(Entries entries, table::Time gap, const Body& body) {
  for (std::size_t begin = 0, end = 1; begin < entries.size(); begin = end++) {
    while (end < entries.size() && !further_apart(entries[end - 1], entries[end], gap)) ++end;
    body(entries.subspan(begin, end - begin));
  }
}

}  // namespace onward::clicks
