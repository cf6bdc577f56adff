#pragma once

#include <string>
#include <vector>

#include "onward/base/hash.h"
#include "onward/match/gps_columns.h"
#include "onward/match/traces.h"
#include "onward/network/plausible_times.h"
#include "onward/network/trip_reader.h"

namespace onward {

// What became of the rows of GPS files.
struct TraceCounts {
  table::BadRows bad_rows;
  std::size_t fixes = 0;
  std::size_t no_position = 0;    // Fixes at 0, 0, which receivers report when they have none.
  std::size_t copies = 0;         // Fixes that were exported twice.
  std::size_t no_time = 0;        // Fixes that could not be placed among the timed ones of their trace.
  std::size_t far_off_times = 0;  // Taken for missing.
  std::size_t newest_first_files = 0;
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

// The same, a table at a time. A trip id holds within its vehicle and its table, unless tables overlap. A
// vehicle id holds across all of them.
class TraceReader {
 public:
  // For opening a Table.
  static std::vector<table::Wanted> wanted(const TripOptions& options);

  explicit TraceReader(TripOptions options) : options_(std::move(options)) {}

  // `stem` names the traces if the table does not.
  void read(table::Table& table, const std::string& stem);
  TraceInput finish() &&;

 private:
  enum class Kind : std::uint8_t {
    kLog,    // Of a vehicle, and so to be cut into trips.
    kRows,   // A trip with a row for each fix, in any order.
    kTrack,  // A trip whose fixes come in order: a line, or a track of GPX.
  };

  struct Group {
    std::string id, vehicle;
    Kind kind;
    bool named;       // By the user.
    Index last_part;  // The group that takes its next fix, since an untimed track may fall into parts.
    Index parts = 1;
    bool is_copy = false;
    std::optional<Fix> last = {};

    // What two exports of it have in common.
    std::uint64_t hash() const { return named ? hash_of(id, hash_of(vehicle)) : 0; }
  };

  Index group_of(const GpsColumns& columns, const table::Row& row, bool is_line, const std::string& stem);
  void add(const GpsRow& row, Index group);
  bool runs_newest_first(std::size_t first_fix, const std::string& name) const;
  void join_overlaps();
  std::vector<std::span<Fix>> put_in_order(Jagged<Fix>& grouped, const PlausibleTimes& plausible);
  void refuse_mixed_vehicles(const Traces& traces) const;
  void refuse_placeholder(std::span<const std::span<Fix>> traces) const;

  TripOptions options_;
  TraceCounts counts_;
  std::size_t tables_ = 0;
  Vocabulary keys_;
  std::vector<Index> group_of_key_;
  std::vector<Group> groups_;
  std::vector<Fix> fixes_;
  std::vector<Index> owners_;  // The group of each fix.
};

}  // namespace onward
