#pragma once

#include <string>
#include <vector>

#include "onward/base/random.h"
#include "onward/clicks/log.h"
#include "onward/sessions/data/items.h"

// Events in a model's own numbers of items and types.
namespace onward::sessions {

// A session as a query gives it, oldest event first.
struct Session {
  std::vector<std::string> ids;
  // Each of these is empty, or has one for each id. "" and table::kNotATime stand for one that is not known.
  std::vector<std::string> types{};
  std::vector<table::Time> times{};
};

// One session, of the events whose items are known. The other ids are added to `unknown`.
clicks::Events known_events(const Items& items, const Session& session, std::vector<std::string>& unknown);

// Sessions of the log. Unknown items get the numbers that numbers_in() gives them.
clicks::Events renumber(clicks::Events sessions, const clicks::Log& log, const Items& items);
// For each event type of the log, the model's number, which is 0 for one that it has not met.
std::vector<Index> type_numbers(const Items& items, const clicks::Log& log);
// Those of the names that it has not met, each once.
std::vector<std::string> unknown_types(const Items& items, std::span<const std::string> names);

// Adds the log's most frequent types, as far as there is room. If ranks share the log, each calls this.
void add_event_types(Items& items, const clicks::Log& log);

// Takes the types or the times from some examples, or with `always` both from all, so that the network also
// learns to do without them.
void hide_details(clicks::Events& example, bool always, Random random);

}  // namespace onward::sessions
