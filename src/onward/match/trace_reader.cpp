#include "onward/match/trace_reader.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "onward/match/cut_log.h"
#include "onward/match/gps_columns.h"
#include "onward/match/gps_table.h"

namespace onward {
namespace {

constexpr double kDefaultCutMinutes = 10;

void sort_by_time(std::span<Fix> fixes) {
  const bool timed = std::ranges::none_of(fixes, [](const Fix& fix) { return std::isnan(fix.time); });
  if (timed && !std::ranges::is_sorted(fixes, {}, &Fix::time))
    std::ranges::stable_sort(fixes, {}, &Fix::time);
}

}  // namespace

Json TraceCounts::summary() const {
  Json fields{{"fixes", fixes}, {"bad_rows", bad_rows.count}, {"fixes_without_position", no_position}};
  if (logs > 0) {
    fields["logs"] = {
        {"count", logs}, {"cut_minutes", cut_minutes}, {"trips", trips_from_logs}, {"parked_fixes", parked}};
  }
  return fields;
}

std::vector<std::string> TraceCounts::notes() const {
  std::vector<std::string> lines = columns;
  for (std::string& line : bad_rows.notes()) lines.push_back(std::move(line));
  if (logs > 0) {
    lines.push_back(
        fmt::format("Cut {} logs into {} trips at stops and gaps of {} minutes or more (see --cut-minutes)",
                    logs, trips_from_logs, cut_minutes));
  }
  return lines;
}

std::vector<table::Wanted> TraceReader::wanted(const TripOptions& options) {
  return GpsColumns::wanted(options);
}

Index TraceReader::group_of(const std::string& key, std::string_view id, bool is_log) {
  const Index group = keys_.add(key);
  if (group == groups_.size()) groups_.push_back({std::string(id), is_log});
  return group;
}

void TraceReader::read(table::Table& table, const std::string& stem) {
  GpsColumns columns(table, options_);
  if (++tables_ <= 3) counts_.columns.push_back(fmt::format("{}: {}", table.name(), columns.describe()));
  std::vector<Fix> fixes;
  table.set_tolerance({options_.max_bad_rows, "--max-bad-rows"});
  table.for_each_row([&](const table::Row& row) {
    const bool is_line = columns.read(row, fixes);
    Index group = 0;
    if (is_line) {
      const std::string id =
          columns.trip ? std::string(row.id(*columns.trip)) : fmt::format("{}-{}", stem, row.line());
      group = group_of(fmt::format("line {}", groups_.size()), id, false);
    } else if (columns.trip) {
      // Each vehicle may number its trips from 1.
      const std::string_view id = row.id(*columns.trip),
                             vehicle = columns.vehicle ? row.text(*columns.vehicle) : "";
      group = group_of(fmt::format("trip {}\n{}\n{}", tables_, vehicle, id), id, false);
    } else if (columns.vehicle) {
      group = group_of(fmt::format("vehicle {}", row.id(*columns.vehicle)), row.id(*columns.vehicle), true);
    } else {
      group = group_of(fmt::format("table {}", tables_), stem, true);
    }
    counts_.fixes += fixes.size();
    counts_.no_position += std::erase_if(fixes, [](const Fix& fix) { return fix.place == LonLat{}; });
    fixes_.insert(fixes_.end(), fixes.begin(), fixes.end());
    owners_.resize(fixes_.size(), group);
  });
  counts_.bad_rows += table.bad_rows();
}

TraceInput TraceReader::finish() && {
  Jagged<Fix> grouped;
  group_into(grouped, groups_.size(), [&](const auto& put) {
    for (std::size_t i = 0; i < fixes_.size(); ++i) put(owners_[i], fixes_[i]);
  });
  fixes_ = std::vector<Fix>();

  Traces traces;
  traces.fixes.values.reserve(grouped.values.size());
  counts_.cut_minutes = options_.cut_minutes.value_or(kDefaultCutMinutes);
  for (std::size_t i = 0; i < groups_.size(); ++i) {
    const Group& group = groups_[i];
    sort_by_time(grouped[i]);
    if (!group.is_log && !options_.cut_minutes) {
      traces.add(group.id, grouped[i]);
      continue;
    }
    const auto trips = cut_log(grouped[i], 60 * counts_.cut_minutes);
    ++counts_.logs;
    counts_.trips_from_logs += trips.size();
    for (std::size_t trip = 0; trip < trips.size(); ++trip) {
      traces.add(trips.size() == 1 ? group.id : fmt::format("{}-{}", group.id, trip + 1), trips[trip]);
    }
  }
  counts_.parked = grouped.values.size() - traces.fixes.values.size();
  return {std::move(traces), std::move(counts_)};
}

TraceInput read_traces(const table::Sources& sources, const TripOptions& options) {
  sources.refuse_repeats();
  TraceReader reader(options);
  for (const table::Source& source : sources) {
    table::Table table = open_gps_table(source, TraceReader::wanted(options));
    reader.read(table, file_stem(source.path()));
  }
  return std::move(reader).finish();
}

}  // namespace onward
