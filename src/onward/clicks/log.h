#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "onward/base/jagged.h"
#include "onward/base/json.h"
#include "onward/base/ranks.h"
#include "onward/base/vocabulary.h"
#include "onward/clicks/events.h"
#include "onward/table/bad_rows.h"
#include "onward/table/source.h"
#include "onward/table/time.h"

namespace onward::clicks {

struct LogOptions {
  std::string format;  // "lines" or "events". If empty, the file must show which.

  // Columns by name or by position from 1. If empty, by their usual names. `time` may be "none".
  // Naming `user` cuts sessions from it even if the log has session ids.
  std::string session, item, time, order, user, type;
  std::string time_format;  // A strftime pattern.

  // These settle what a look at the data leaves in doubt.
  std::string copies;     // "keep" or "drop".
  std::string row_order;  // "oldest-first" or "newest-first".
  std::vector<std::string> missing,
      real;  // Ids that stand for nothing, and ids that only look as if they did.

  std::vector<std::string> types;  // The event types to use, also as one list with commas. If empty, all.
  double gap_minutes = 30;         // A longer silence ends a user's session.
  std::size_t min_count = 1;       // Items with fewer clicks are left out.
  std::function<std::size_t(std::string_view)> earlier_clicks;  // Of an item, which count towards that.
  std::optional<std::size_t> max_bad_rows;  // In each file. table::Tolerance has the default.
  bool keep_columns = true;                 // Whether events keep their times, types and users.
  const Ranks* ranks = &Ranks::alone();  // Each of them reads all rows, and keeps its share of the sessions.
};

// How a log was read.
struct Reading {
  // Each column's meaning and name.
  using Columns = std::vector<std::pair<std::string, std::string>>;

  std::vector<Columns> columns;  // Each different choice among the files. None for sessions as lines.
  table::BadRows bad_rows;
  std::map<std::string, std::size_t> types;  // The rows of each event type, used or not.
  std::size_t rows_of_other_types = 0, rows_without_item = 0, rows_without_owner = 0;
  std::size_t copies = 0, far_off = 0;
  std::size_t shared_ids = 0;             // Session ids that several users have.
  std::vector<std::string> newest_first;  // Files.
  bool clock_stands = false;              // Within every session.
  table::Time first_time = 0, last_time = 0;
  std::size_t users = 0;  // Not 0 if sessions were cut from user ids.
  double gap_minutes = 0;
  std::size_t min_count = 1, rare_items = 0, rare_clicks = 0, emptied_sessions = 0;
  std::size_t sessions_elsewhere = 0, clicks_elsewhere = 0;  // On other ranks.

  // Whether a column has this meaning, such as "time".
  bool has(std::string_view meaning) const;
};

struct Log {
  Vocabulary items;  // Numbered by first appearance in the whole log.
  Events sessions;   // Oldest first, by their last click. Clicks are in order. None is empty.

  // Of the whole log, of which `sessions` may be one rank's share.
  std::size_t session_count() const { return sessions.size() + reading.sessions_elsewhere; }
  std::size_t click_count() const { return sessions.values.size() + reading.clicks_elsewhere; }

  // The user's id of the session, or its line number, or USER#N for a user's Nth session.
  std::string name(std::size_t session) const;

  // The columns chosen, the rows read, and what was skipped or cut and why.
  Json summary() const;
  // The same as short lines for people.
  std::vector<std::string> notes() const;

  Texts types, users;  // By the numbers that the events have. Number 0 is empty.
  Texts names;
  Reading reading;
  Share share;
  std::vector<table::Time> ends;  // What ordered each session. Only while ranks are reading together.
};

// Its summary, with what shows at a glance whether it was read as it was meant: the lengths of its sessions,
// the share of repeats and the top items.
Json check_summary(const Log& log);

// How often the whole log has each item.
std::vector<std::size_t> count_clicks(const Log& log, std::size_t item_count);

// Reads one log from several files or tables. docs/tables.md has the forms.
// If the log has times, the order of rows and files matters only to clicks that tie.
Log read_log(const table::Sources& sources, const LogOptions& options);

}  // namespace onward::clicks
