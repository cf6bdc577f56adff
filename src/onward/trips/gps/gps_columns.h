#pragma once

#include <optional>
#include <string>
#include <vector>

#include "onward/trips/gps/traces.h"
#include "onward/trips/trip_reader.h"

namespace onward {

// What one row of a GPS table holds.
struct GpsRow {
  std::vector<Fix> fixes;
  bool is_line = false;
  std::vector<std::size_t>
      part_starts;  // The fixes that begin a GPX segment or a part of a multi-line. Ascending.
};

// Where the parts of a trace are in a table, whose rows each hold one fix or a whole line.
class GpsColumns {
 public:
  static std::vector<table::ColumnSpec> wanted(const TripOptions& options);
  static bool holds_places(const table::Table& table, const TripOptions& options);

  GpsColumns(const table::Table& table, const TripOptions& options);

  // Throws BadRow.
  void read(const table::Row& row, GpsRow& out);

  // Then a trip's fixes are in order, and its id is made up.
  bool is_gpx() const;

  // Those of the table's named columns that are not among these.
  std::vector<table::Column> others(const table::Table& table) const;

  // The columns that were chosen, for people.
  std::string describe() const;

  std::optional<table::Column> trip, vehicle;

 private:
  void choose_places(const table::Table& table, const TripOptions& options);
  void read_line_times(const table::Row& row, std::vector<Fix>& fixes) const;

  std::optional<table::Column> lon_, lat_, geometry_, time_, segment_;
  std::optional<table::TimeColumn> times_;
  double interval_ = kNoTime;  // Seconds between the points of a line that has only a start time.
  Jagged<LonLat> lines_;
  std::string last_segment_;
};

}  // namespace onward
