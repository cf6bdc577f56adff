#pragma once

#include <string>
#include <vector>

#include "onward/match/traces.h"
#include "onward/network/trip_reader.h"

namespace onward {

// What became of the rows of GPS files.
struct TraceCounts {
  table::BadRows bad_rows;
  std::size_t fixes = 0;
  std::size_t no_position = 0;  // Fixes at 0, 0, which receivers report when they have none.
  std::size_t logs = 0, trips_from_logs = 0;
  std::size_t parked = 0;  // Fixes of logs that lie between trips.
  double cut_minutes = 0;
  std::vector<std::string> columns;  // What was chosen in the first files, for people.

  Json summary() const;
  std::vector<std::string> notes() const;
};

struct TraceInput {
  Traces traces;
  TraceCounts counts;
};

// Reads GPS in any form that docs/maps.md lists. It needs no map.
TraceInput read_traces(const table::Sources& sources, const TripOptions& options = {});

// The same, a table at a time. A trip id holds within its table, and a vehicle id across all of them.
class TraceReader {
 public:
  // For opening a Table.
  static std::vector<table::Wanted> wanted(const TripOptions& options);

  explicit TraceReader(TripOptions options) : options_(std::move(options)) {}

  // `stem` names the traces if the table does not.
  void read(table::Table& table, const std::string& stem);
  TraceInput finish() &&;

 private:
  struct Group {
    std::string id;
    bool is_log;  // Of a vehicle, and so to be cut into trips.
  };

  Index group_of(const std::string& key, std::string_view id, bool is_log);

  TripOptions options_;
  TraceCounts counts_;
  std::size_t tables_ = 0;
  Vocabulary keys_;
  std::vector<Group> groups_;
  std::vector<Fix> fixes_;
  std::vector<Index> owners_;  // The group of each fix.
};

}  // namespace onward
