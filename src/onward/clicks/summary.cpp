// What a Log tells about its reading.

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>

#include "onward/base/counted.h"
#include "onward/base/error.h"
#include "onward/clicks/log.h"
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

double share(std::size_t part, std::size_t whole) { return std::round(1e4 * part / whole) / 1e4; }

Json describe_lengths(const Events& sessions) {
  std::vector<std::size_t> with_length(2);
  for (std::size_t i = 0; i < sessions.size(); ++i) {
    if (sessions[i].size() >= with_length.size()) with_length.resize(sessions[i].size() + 1);
    ++with_length[sessions[i].size()];
  }
  std::partial_sum(with_length.begin(), with_length.end(), with_length.begin());
  const auto quantile = [&](double level) {
    return std::ranges::lower_bound(with_length, level * sessions.size()) - with_length.begin();
  };
  return {{"median", quantile(0.5)},
          {"p95", quantile(0.95)},
          {"longest", quantile(1)},
          {"share_of_one_click", share(with_length[1], sessions.size())}};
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
  if (reading.has("time")) {
    result["first_time"] = table::format_time(reading.first_time);
    result["last_time"] = table::format_time(reading.last_time);
  }
  if (!reading.newest_first.empty()) result["read_newest_first"] = reading.newest_first;
  if (reading.shared_ids > 0) result["session_ids_parted_by_user"] = reading.shared_ids;
  for (const auto& [type, rows] : commonest_types(reading)) result["types"][type] = rows;
  if (reading.users > 0)
    result["cut_from_users"] = {{"users", reading.users}, {"gap_minutes", reading.gap_minutes}};
  result["skipped"] = Json::object();
  for (const auto& [reason, count] : {std::pair{"bad_rows", reading.bad_rows.count},
                                      {"rows_without_item", reading.rows_without_item},
                                      {"rows_without_session", reading.rows_without_owner},
                                      {"copies", reading.copies},
                                      {"far_off_times", reading.far_off},
                                      {"rows_of_other_types", reading.rows_of_other_types},
                                      {"rare_items", reading.rare_items},
                                      {"clicks_of_rare_items", reading.rare_clicks},
                                      {"sessions_of_rare_items", reading.emptied_sessions}}) {
    if (count > 0) result["skipped"][reason] = count;
  }
  if (reading.bad_rows.count > 0) result["first_bad_rows"] = reading.bad_rows.examples;
  return result;
}

Json check_summary(const Log& log) {
  Json summary = log.summary();
  struct Seen {
    Index clicks = 0, last_session = ~Index{0};
  };
  std::vector<Seen> seen(log.items.size());
  std::size_t repeats = 0;
  for (Index session = 0; session < log.sessions.size(); ++session) {
    for (const Index item : log.sessions[session]) {
      repeats += seen[item].last_session == session ? 1 : 0;
      seen[item] = {seen[item].clicks + 1, session};
    }
  }
  summary["session_length"] = describe_lengths(log.sessions);
  summary["share_of_repeats"] = share(repeats, log.sessions.values.size());
  std::vector<Index> items(seen.size());
  std::iota(items.begin(), items.end(), 0);
  const auto top = std::span(items).first(std::min<std::size_t>(items.size(), 5));
  std::ranges::partial_sort(items, items.begin() + top.size(), {},
                            [&](Index item) { return std::pair(~seen[item].clicks, item); });
  for (const Index item : top) summary["top_items"][std::string(log.items[item])] = seen[item].clicks;
  return summary;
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
    lines.push_back(
        fmt::format("Skipped {} with no item, or a placeholder such as null or NA (see --real)",
                    counted(reading.rows_without_item, reading.columns.empty() ? "click" : "row")));
  }
  if (reading.rows_without_owner > 0)
    lines.push_back(fmt::format("Skipped {} that belong to no known session",
                                counted(reading.rows_without_owner, "row")));
  if (reading.copies > 0)
    lines.push_back(fmt::format("Skipped {} that copied another; --copies keep counts them all",
                                counted(reading.copies, "row")));
  if (reading.far_off > 0)
    lines.push_back(
        fmt::format("Skipped {} with a time far from all the others", counted(reading.far_off, "click")));
  if (!reading.newest_first.empty()) {
    lines.push_back(fmt::format("Read {} as newest first, also where times are the same",
                                reading.newest_first.size() == 1
                                    ? reading.newest_first[0]
                                    : counted(reading.newest_first.size(), "file")));
  }
  if (reading.clock_stands && reading.newest_first.empty())
    lines.emplace_back(
        "The clicks of a session all have one time, so they are in the order of the rows; see --row-order");
  if (reading.shared_ids > 0) {
    lines.push_back(fmt::format(
        "Several users share {}, so each user's clicks there are a session of their own, named USER#ID",
        counted(reading.shared_ids, "session id")));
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
