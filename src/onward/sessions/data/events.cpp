#include "onward/sessions/data/events.h"

#include <algorithm>

#include "onward/base/request_error.h"
#include "onward/table/text.h"

namespace onward::sessions {
namespace {

Index type_number(const Items& items, std::string_view name) {
  return items.event_types.find(table::fold_case(name)).value_or(0);
}

void check_length(const char* name, std::size_t length, std::size_t ids) {
  if (length == 0 || length == ids) return;
  throw RequestError(RequestError::kBadValue, "the session has {} items and {} {}; give one for each item",
                     ids, length, name)
      .about(name);
}

}  // namespace

clicks::Events known_events(const Items& items, const Session& session, std::vector<std::string>& unknown) {
  check_length("event_types", session.types.size(), session.ids.size());
  check_length("event_times", session.times.size(), session.ids.size());
  clicks::Events events;
  for (std::size_t i = 0; i < session.ids.size(); ++i) {
    const std::optional<Index> item = items.ids.find(session.ids[i]);
    if (!item) {
      unknown.push_back(session.ids[i]);
      continue;
    }
    events.values.push_back(*item);
    if (!session.types.empty()) events.types.push_back(type_number(items, session.types[i]));
    if (!session.times.empty()) events.times.push_back(session.times[i]);
  }
  events.end_row();
  return events;
}

clicks::Events renumber(clicks::Events sessions, const clicks::Log& log, const Items& items) {
  const std::vector<Index> numbers = type_numbers(items, log);
  for (Index& type : sessions.types) type = numbers[type];
  return renumber(std::move(sessions), log.items, items.ids);
}

std::vector<Index> type_numbers(const Items& items, const clicks::Log& log) {
  std::vector<Index> numbers(log.types.size());
  for (Index type = 0; type < numbers.size(); ++type)
    numbers[type] = type_number(items, text_at(log.types, type));
  return numbers;
}

std::vector<std::string> unknown_types(const Items& items, std::span<const std::string> names) {
  Vocabulary listed;
  std::vector<std::string> unknown;
  for (const std::string& name : names) {
    if (!name.empty() && type_number(items, name) == 0 && listed.add(name) == unknown.size())
      unknown.push_back(name);
  }
  return unknown;
}

void add_event_types(Items& items, const clicks::Log& log) {
  std::vector<std::size_t> counts(log.types.size());
  for (const Index type : log.sessions.types) ++counts[type];
  if (!counts.empty()) log.share.ranks->sum(counts);
  for (const Index type : by_popularity(counts)) {
    if (type == 0 || counts[type] == 0 || items.event_types.size() == Items::kMostEventTypes) continue;
    items.event_types.add("");
    items.event_types.add(table::fold_case(text_at(log.types, type)));
  }
}

void hide_details(clicks::Events& example, bool always, Random random) {
  constexpr double kNeither = 0.3, kOnlyOne = 0.1;
  const double draw = always ? 0 : random.uniform();
  if (draw < kNeither + kOnlyOne) example.times.clear();
  if (draw < kNeither || draw >= 1 - kOnlyOne) example.types.clear();
}

}  // namespace onward::sessions
