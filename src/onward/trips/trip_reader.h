#pragma once

#include <optional>
#include <string>
#include <unordered_set>
#include <vector>

#include "onward/table/table.h"
#include "onward/table/time_column.h"
#include "onward/trips/trips.h"

namespace onward {

// How to read files of trips or GPS. A column is a name or a position from 1, or empty to find it by name.
struct TripOptions {
  std::string trip, edges, time, time_format, vehicle;
  std::string lon, lat, geometry;  // Only in GPS files.
  std::string time_zone;           // Of dates that have no offset. Empty for UTC.
  std::string row_order;           // "oldest-first" or "newest-first", for GPS whose times do not show it.
  std::optional<std::size_t> max_bad_rows;

  // A vehicle's log is cut into trips at stops and gaps this long. By default that is 10 minutes, and traces
  // with a trip id stay whole.
  std::optional<double> cut_minutes;

  // Keeps just the first and last edge of each row, which need not touch, for plan_trips(). No row is lost:
  // an unknown edge is kNoEdge, and a row with no edges or a trace that was not matched is empty.
  bool ends_only = false;
  bool own_columns = false;  // Fills Traces::own.
};

// What became of the rows of trip files.
struct TripCounts {
  table::BadRows bad_rows;
  std::size_t unknown_edges = 0, gaps = 0, forbidden_turns = 0;  // A trip is split at each.
  std::size_t too_short = 0;                                     // Rows with no two edges that connect.
  std::size_t copies = 0;                                        // Rows that were exported twice.
  std::size_t far_off_times = 0;                                 // Taken for missing.
  std::size_t bad_entry_times = 0;    // Rows whose entry times do not fit their edges, and are left out.
  std::size_t bad_durations = 0;      // Likewise, for a duration that is no number of seconds.
  std::size_t from_other_maps = 0;    // Rows that were matched on another version of an OpenStreetMap map.
  std::vector<std::string> examples;  // The first few, with their lines.

  Json summary() const;
  std::vector<std::string> notes() const;
};

table::ColumnSpec wanted_vehicle(const TripOptions& options);
// The row's vehicle, or "" if it names none.
std::string_view vehicle_of(const table::Row& row, const std::optional<table::Column>& column);

// Where the parts of a trip are in a table.
struct TripColumns {
  // For opening the Table.
  static std::vector<table::ColumnSpec> wanted(const TripOptions& options);
  static bool holds_trips(const table::Table& table, const TripOptions& options);

  TripColumns(const table::Table& table, const TripOptions& options);

  // Without an id column, the row's line number.
  std::string id_of(const table::Row& row) const;
  double start_time_of(const table::Row& row) const;
  Extent extent_of(const table::Row& row) const;

  table::Column edges;
  std::optional<table::Column> id, vehicle, map, time, entry_times;
  std::optional<table::Column> duration, from_offset, to_offset, starts_late, cut_short;
  std::optional<table::TimeColumn> times;
  std::vector<table::Column> all;
};

// Finds the rows of trips that were exported twice: those alike in every column. Without an id or an exact
// time, they are a popular route instead.
class TripCopies {
 public:
  // Takes each row of each table once.
  bool is_copy(const TripColumns& columns, const table::Row& row);

 private:
  std::unordered_set<std::uint64_t> seen_;
  bool exact_clock_ = false;
};

// Replaces the times that lie far from all others by kNoTime, and returns how many.
std::size_t forget_far_off_times(std::span<double> times);

// Collects trips that a model can use: two edges or more, and every turn legal.
class TripReader {
 public:
  TripReader(const Network& network, TripOptions options);

  // Refuses a table that was matched on another map, unless its ids mean the same in every version.
  void read(table::Table& table);

  // Adds the usable pieces of a route, in which kNoEdge is an unknown edge. Returns the first fault, or "".
  std::string add(std::string_view id, std::span<const Index> route, double start_time,
                  std::string_view vehicle = "", std::span<const float> entry_times = {},
                  const Extent& extent = {});

  Trips trips;
  TripCounts counts;

 private:
  std::string add_ends(std::string_view id, std::span<const Index> route, double start_time,
                       std::string_view vehicle);

  const Network& network_;
  TripOptions options_;
  TripCopies copies_;
};

}  // namespace onward
