#pragma once

#include <optional>
#include <string>
#include <vector>

#include "onward/match/traces.h"
#include "onward/network/trip_reader.h"

namespace onward {

// Where the parts of a trace are in a table, whose rows each hold one fix or a whole line.
class GpsColumns {
 public:
  static std::vector<table::Wanted> wanted(const TripOptions& options);
  static bool holds_places(const table::Table& table, const TripOptions& options);

  GpsColumns(const table::Table& table, const TripOptions& options);

  // Replaces `fixes` by those of the row, and returns whether they are a whole line. Throws BadRow.
  bool read(const table::Row& row, std::vector<Fix>& fixes);

  // The columns that were chosen, for people.
  std::string describe() const;

  std::optional<table::Column> trip, vehicle;

 private:
  void read_line_times(const table::Row& row, std::vector<Fix>& fixes) const;

  std::optional<table::Column> lon_, lat_, geometry_, time_;
  std::optional<table::TimeColumn> times_;
  double interval_ = kNoTime;  // Seconds between the points of a line that has only a start time.
  Jagged<LonLat> lines_;
};

}  // namespace onward
