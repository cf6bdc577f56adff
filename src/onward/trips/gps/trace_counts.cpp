#include "onward/trips/gps/trace_counts.h"

#include <nlohmann/json.hpp>

#include "onward/base/counted.h"
#include "onward/base/error.h"

namespace onward {

Json TraceCounts::summary() const {
  Json fields{{"fixes", fixes},
              {"bad_rows", bad_rows.count},
              {"fixes_without_position", no_position},
              {"fixes_without_time", no_time},
              {"lone_fixes", lone},
              {"copied_fixes", copies},
              {"far_off_times", far_off_times}};
  if (logs > 0) {
    fields["logs"] = {
        {"count", logs}, {"cut_minutes", cut_minutes}, {"trips", trips_from_logs}, {"parked_fixes", parked}};
  }
  if (parted_ids > 0) fields["parted_trips"] = {{"ids", parted_ids}, {"drives", parted_drives}};
  return fields;
}

std::vector<std::string> TraceCounts::notes() const {
  std::vector<std::string> lines = columns;
  for (std::string& line : bad_rows.notes()) lines.push_back(std::move(line));
  const auto note = [&](std::size_t count, std::string_view noun, fmt::format_string<std::string> text) {
    if (count > 0) lines.push_back(fmt::format(text, counted(count, noun)));
  };
  if (no_position > 0)
    lines.push_back(fmt::format("Skipped {} of {} for lying at 0, 0", no_position, counted(fixes, "fix")));
  note(newest_first_files, "file",
       "Fixes of the same time run newest first in {}, and are read from the bottom up");
  note(copies, "fix", "Skipped {} that had been exported twice");
  note(far_off_times, "time", "Took {} far from all others for missing");
  note(no_time, "fix", "Skipped {} without a time in a trace that has times");
  note(lone, "fix", "Skipped {} far in time and place from the rest of the trip");
  if (parted_ids > 0) {
    lines.push_back(
        fmt::format("Parted {} into {} drives at long silences after which the vehicle is elsewhere",
                    counted(parted_ids, "trip id"), parted_drives));
  }
  if (logs > 0) {
    lines.push_back(fmt::format("Cut {} into {} at stops and gaps of {} minute{} or more (see --cut-minutes)",
                                counted(logs, "log"), counted(trips_from_logs, "trip"), cut_minutes,
                                cut_minutes == 1 ? "" : "s"));
  }
  return lines;
}

}  // namespace onward
