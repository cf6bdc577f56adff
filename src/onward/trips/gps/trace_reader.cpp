#include "onward/trips/gps/trace_reader.h"

#include <algorithm>

#include "onward/table/audit.h"
#include "onward/trips/gps/gps_table.h"
#include "onward/trips/gps/lost_fixes.h"
#include "onward/trips/gps/own_columns.h"
#include "onward/trips/gps/tie_order.h"
#include "onward/trips/gps/trace_audit.h"

namespace onward {
namespace {

using Kind = FixGroup::Kind;

// With no time to tell, the road between two parts of a track that lie further apart would be a guess.
constexpr double kLongestUntimedGap = 100;

}  // namespace

std::vector<table::ColumnSpec> TraceReader::wanted(const TripOptions& options) {
  return GpsColumns::wanted(options);
}

Index TraceReader::group_of(const GpsColumns& columns, const table::Row& row, bool is_line,
                            const std::string& stem) {
  const auto id_in = [&](const table::Column& column) {
    if (table::means_nobody(row.id(column))) row.reject(column, "stands for a missing id");
    return row.id(column);
  };
  const auto add_group = [&](std::string_view id, Kind kind, bool named) {
    const Index group = raw_.groups.size();
    raw_.groups.push_back(
        {std::string(id), std::string(vehicle_of(row, columns.vehicle)), kind, named, group});
    return group;
  };
  const auto by_key = [&](const std::string& key, std::string_view id, Kind kind, bool named) {
    const Index number = keys_.add(key);
    if (number == group_of_key_.size()) group_of_key_.push_back(add_group(id, kind, named));
    return group_of_key_[number];
  };
  if (is_line) {
    if (!columns.trip) return add_group(fmt::format("{}-{}", stem, row.line()), Kind::kTrack, false);
    return add_group(row.id(*columns.trip), Kind::kTrack, !table::means_nobody(row.id(*columns.trip)));
  }
  if (columns.trip) {
    // Each vehicle may number its trips from 1.
    const bool gpx = columns.is_gpx();
    const std::string_view id = gpx ? row.id(*columns.trip) : id_in(*columns.trip);
    return by_key(fmt::format("trip {}\n{}\n{}", raw_.files.size(), vehicle_of(row, columns.vehicle), id), id,
                  gpx ? Kind::kTrack : Kind::kRows, !gpx);
  }
  if (!columns.vehicle) return by_key(fmt::format("table {}", raw_.files.size()), stem, Kind::kLog, false);
  const std::string_view vehicle = id_in(*columns.vehicle);
  return by_key(fmt::format("vehicle {}", vehicle), vehicle, Kind::kLog, true);
}

void TraceReader::add(const GpsRow& row, Index group) {
  raw_.counts.fixes += row.fixes.size();
  for (std::size_t i = 0; i < row.fixes.size(); ++i) {
    Fix fix = row.fixes[i];
    if (fix.place == LonLat{}) {
      ++raw_.counts.no_position;
      continue;
    }
    const std::optional<Fix> last = raw_.groups[raw_.groups[group].last_part].last;
    if (last && !fix.is_timed() && std::ranges::binary_search(row.part_starts, i) &&
        distance(last->place, fix.place) > kLongestUntimedGap) {
      FixGroup part = raw_.groups[group];
      part.id += fmt::format("-{}", ++raw_.groups[group].parts);
      raw_.groups[group].last_part = raw_.groups.size();
      raw_.groups.push_back(std::move(part));
      fix.time = row.fixes.front().time;  // A line's start time serves all its parts.
    }
    raw_.owners.push_back(raw_.groups[group].last_part);
    raw_.groups[raw_.owners.back()].last = raw_.fixes.emplace_back(fix);
  }
}

void TraceReader::read(table::Table& table, const std::string& stem) {
  GpsColumns columns(table, options_);
  TraceCounts& counts = raw_.counts;
  if (raw_.files.size() < 3)
    counts.columns.push_back(fmt::format("{}: {}", table.name(), columns.describe()));
  const std::size_t first_fix = raw_.fixes.size(), no_position_before = counts.no_position;
  GpsRow content;
  OwnColumnReader own(options_.own_columns ? columns.others(table) : std::vector<table::Column>(), raw_.own);
  table.set_tolerance({options_.max_bad_rows, "--max-bad-rows"});
  table.for_each_row([&](const table::Row& row) {
    columns.read(row, content);
    const Index own_row = own.add(row);
    for (Fix& fix : content.fixes) fix.row = own_row;
    add(content, group_of(columns, row, content.is_line, stem));
  });
  counts.bad_rows += table.bad_rows();
  const std::span fixes = std::span(raw_.fixes).subspan(first_fix);
  raw_.files.push_back(sample_file(table.name(), fixes, options_.max_bad_rows.value_or(0)));
  refuse_lost_positions(raw_.files.back(), counts.no_position - no_position_before);
  if (!ties_run_newest_first(raw_, first_fix, options_.row_order)) return;
  std::ranges::reverse(fixes);
  std::reverse(raw_.owners.begin() + first_fix, raw_.owners.end());
  ++counts.newest_first_files;
}

TraceInput TraceReader::finish() && { return audit_traces(std::move(raw_), options_); }

TraceInput read_traces(const table::Sources& sources, const TripOptions& options) {
  sources.refuse_repeats();
  TraceReader reader(options);
  for (const table::Source& source : sources) {
    table::Table table = open_gps_table(source, TraceReader::wanted(options));
    reader.read(table, file_stem(source.path()));
  }
  return std::move(reader).finish();
}

table::Table open_trip_table(const table::Source& source, const TripOptions& options) {
  std::vector<table::ColumnSpec> wanted = TripColumns::wanted(options);
  for (table::ColumnSpec& column : TraceReader::wanted(options)) wanted.push_back(std::move(column));
  table::Table table = open_gps_table(source, wanted);
  if (!TripColumns::holds_trips(table, options) && !GpsColumns::holds_places(table, options)) {
    table.require({"edges, or the longitude of GPS", {"edges"}, "--edges, or with --lon and --lat"});
  }
  return table;
}

}  // namespace onward
