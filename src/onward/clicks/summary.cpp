// What a Log tells about its reading.

#include <algorithm>
#include <nlohmann/json.hpp>

#include "onward/base/error.h"
#include "onward/clicks/log.h"
#include "onward/table/csv_writer.h"
#include "onward/table/text.h"

namespace onward::clicks {
namespace {

std::vector<std::pair<std::string, std::size_t>> commonest_types(const Reading& reading) {
  std::vector<std::pair<std::string, std::size_t>> types(reading.types.begin(), reading.types.end());
  std::stable_sort(types.begin(), types.end(),
                   [](const auto& a, const auto& b) { return a.second > b.second; });
  types.resize(std::min<std::size_t>(types.size(), 12));
  return types;
}

// "a: 1, b: 2".
template <class Pairs>
std::string listed(const Pairs& pairs) {
  std::string list;
  for (const auto& [key, value] : pairs)
    list += fmt::format("{}{}: {}", list.empty() ? "" : ", ", key, value);
  return list;
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace

Json Log::summary() const {
  Json result{{"format", reading.columns.empty() ? "lines" : "events"}};
  if (!reading.columns.empty()) {
    for (const auto& [meaning, column] : reading.columns[0]) result["columns"][meaning] = column;
  }
  result["rows"] = reading.bad_rows.rows;
  result["clicks"] = click_count();
  result["sessions"] = session_count();
  result["items"] = items.size();
  for (const auto& [type, rows] : commonest_types(reading)) result["types"][type] = rows;
  if (reading.users > 0)
    result["cut_from_users"] = {{"users", reading.users}, {"gap_minutes", reading.gap_minutes}};
  result["skipped"] = Json::object();
  for (const auto& [reason, count] : {std::pair{"bad_rows", reading.bad_rows.count},
                                      {"rows_without_item", reading.rows_without_item},
                                      {"rows_of_other_types", reading.rows_of_other_types},
                                      {"rare_items", reading.rare_items},
                                      {"clicks_of_rare_items", reading.rare_clicks},
                                      {"sessions_of_rare_items", reading.emptied_sessions}}) {
    if (count > 0) result["skipped"][reason] = count;
  }
  if (reading.bad_rows.count > 0) result["first_bad_rows"] = reading.bad_rows.examples;
  return result;
}

std::vector<std::string> Log::notes() const {
  std::vector<std::string> lines;
  lines.reserve(reading.columns.size());
  for (const Reading::Columns& columns : reading.columns) lines.push_back("Columns are " + listed(columns));
  if (!reading.columns.empty() && !reading.has("time")) {
    lines.emplace_back(reading.has("order")
                           ? "With no time column, sessions are in the order of their ids"
                           : "With no time column, clicks and sessions are in the order of the rows");
  }
  if (reading.types.size() > 1) {
    lines.push_back(fmt::format("Event types are {}; {}", listed(commonest_types(reading)),
                                reading.rows_of_other_types == 0
                                    ? "all are used, and --types picks some"
                                    : "--types left out " + counted(reading.rows_of_other_types, "row")));
  }
  if (reading.users > 0) {
    lines.push_back(fmt::format("The clicks of {} were cut into sessions at silences of more than {} minutes",
                                counted(reading.users, "user"), reading.gap_minutes));
  }
  for (std::string& line : reading.bad_rows.notes()) lines.push_back(std::move(line));
  if (reading.rows_without_item > 0) {
    lines.push_back(fmt::format("Skipped {} with no item", counted(reading.rows_without_item, "row")));
  }
  if (reading.rare_items > 0) {
    lines.push_back(fmt::format("Left out {} with fewer than {} clicks, and so {} and {}",
                                counted(reading.rare_items, "item"), reading.min_count,
                                counted(reading.rare_clicks, "click"),
                                counted(reading.emptied_sessions, "session")));
  }
  lines.push_back(fmt::format("Read {} on {} in {}", counted(click_count(), "click"),
                              counted(items.size(), "item"), counted(session_count(), "session")));
  return lines;
}

}  // namespace onward::clicks
