#pragma once

#include <string>
#include <vector>

#include "onward/trips/gps/gps_columns.h"
#include "onward/trips/gps/raw_fixes.h"
#include "onward/trips/trip_reader.h"

namespace onward {

// Reads GPS in any form that docs/maps.md lists. It needs no map.
TraceInput read_traces(const table::Sources& sources, const TripOptions& options = {});

// The same, a table at a time. A trip id holds within its vehicle and its table, unless tables overlap. A
// vehicle id holds across all of them.
class TraceReader {
 public:
  // For opening a Table.
  static std::vector<table::ColumnSpec> wanted(const TripOptions& options);

  explicit TraceReader(TripOptions options) : options_(std::move(options)) {}

  // `stem` names the traces if the table does not.
  void read(table::Table& table, const std::string& stem);
  TraceInput finish() &&;

 private:
  Index group_of(const GpsColumns& columns, const table::Row& row, bool is_line, const std::string& stem);
  void add(const GpsRow& row, Index group);

  TripOptions options_;
  RawFixes raw_;
  Vocabulary keys_;
  std::vector<Index> group_of_key_;
};

// Opens one file of GPS or of matched trips. TripColumns::holds_trips() tells which it is.
table::Table open_trip_table(const table::Source& source, const TripOptions& options);

}  // namespace onward
