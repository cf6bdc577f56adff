#pragma once

#include <optional>
#include <vector>

#include "onward/clicks/click_store.h"
#include "onward/clicks/copies.h"
#include "onward/clicks/log.h"
#include "onward/table/audit.h"

namespace onward::clicks {

// Sessions that end together go by this of their owners' ids, so that the order of rows has no say.
// 9 comes before 10.
inline std::pair<std::size_t, std::string_view> owner_order(std::string_view id) {
  return {std::min<std::size_t>(id.size(), 255), id};
}

struct GroupingRules {
  bool by_time = false, by_order = false;  // With neither, the order of arrival holds.
  bool owners_are_users = false;           // Then a silence longer than `gap` starts a new session.
  table::Time gap = 0;
  table::Period plausible{};
  bool has_other_columns = false;
  bool keep_times = false, keep_types = false, keep_users = false;
};

// The clicks of a store as sessions, each in order, that are still in the order of their owners.
struct Grouping {
  struct Session {
    table::Time end;
    std::uint64_t name_key;  // Sorts as owner_order() does, as far as seven bytes tell.
    Index owner, piece;      // Which of a user's sessions it is, from 1.
    Index start, size;       // In `events`.
  };
  struct LargeOwner {
    Index owner;
    std::size_t clicks;
    table::Period period;
  };

  // Session ids that last for hours and come back after a silence, and those that do so after the id before
  // them.
  struct Returns {
    std::size_t ids = 0, clicks = 0, in_turn = 0;
  };

  Returns returns;
  Events events;  // With no rows of its own.
  std::vector<Session> sessions;
  Copies copies;
  std::vector<LargeOwner> large_owners;  // Those that could be placeholders.

  table::Period period{INT64_MAX, INT64_MIN};
  std::size_t far_off = 0, guests_of_shared_ids = 0, shared_ids = 0;
  std::size_t ties = 0;  // Clicks that the clock does not part from one on another item before them.
  bool whole_minutes = true, clock_moves = false;
};

// A session id that several users share gives each of them a session, whose name joins `owners`.
Grouping group_clicks(ClickStore&& store, const GroupingRules& rules, Texts& owners, const Texts& users);

}  // namespace onward::clicks
