#pragma once

#include <string>
#include <vector>

#include "onward/table/bad_rows.h"
#include "onward/trips/gps/traces.h"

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
  std::size_t parked = 0;                         // Fixes of logs that lie between trips.
  std::size_t parted_ids = 0, parted_drives = 0;  // Trip ids that held several drives.
  std::size_t lone = 0;                           // Fixes that a silence parts from the rest of their trip.
  double cut_minutes = 0;
  std::vector<std::string> columns;  // What was chosen in the first files, for people.

  Json summary() const;
  std::vector<std::string> notes() const;
};

struct TraceInput {
  Traces traces;
  TraceCounts counts;
};

}  // namespace onward
