#include "onward/match/trace_reader.h"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <numeric>
#include <unordered_map>
#include <unordered_set>

#include "onward/match/cut_log.h"
#include "onward/match/gps_table.h"
#include "onward/match/trace_audit.h"
#include "onward/table/text.h"

namespace onward {
namespace {

constexpr double kDefaultCutMinutes = 10;

// With no time to tell, the road between two parts of a track that lie further apart would be a guess.
constexpr double kLongestUntimedGap = 100;

bool is_timed(const Fix& fix) { return !std::isnan(fix.time); }

void sort_by_time(std::span<Fix> fixes) {
  if (std::ranges::all_of(fixes, is_timed) && !std::ranges::is_sorted(fixes, {}, &Fix::time))
    std::ranges::stable_sort(fixes, {}, &Fix::time);
}

}  // namespace

Json TraceCounts::summary() const {
  Json fields{{"fixes", fixes},
              {"bad_rows", bad_rows.count},
              {"fixes_without_position", no_position},
              {"fixes_without_time", no_time},
              {"copied_fixes", copies},
              {"far_off_times", far_off_times}};
  if (logs > 0) {
    fields["logs"] = {
        {"count", logs}, {"cut_minutes", cut_minutes}, {"trips", trips_from_logs}, {"parked_fixes", parked}};
  }
  return fields;
}

std::vector<std::string> TraceCounts::notes() const {
  std::vector<std::string> lines = columns;
  for (std::string& line : bad_rows.notes()) lines.push_back(std::move(line));
  if (newest_first_files > 0)
    lines.push_back(
        fmt::format("{} files run newest first, and so do their fixes of the same time", newest_first_files));
  if (copies > 0) lines.push_back(fmt::format("{} fixes were exported twice, and count once", copies));
  if (far_off_times > 0)
    lines.push_back(
        fmt::format("{} times lie far from all others, and are taken for missing", far_off_times));
  if (no_time > 0)
    lines.push_back(fmt::format("Skipped {} fixes that have no time in a trace that has", no_time));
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

Index TraceReader::group_of(const GpsColumns& columns, const table::Row& row, bool is_line,
                            const std::string& stem) {
  const auto id_in = [&](const table::Column& column) {
    if (table::means_nobody(row.id(column))) row.reject(column, "stands for a missing id");
    return row.id(column);
  };
  const auto add_group = [&](std::string_view id, Kind kind, bool named) {
    const Index group = groups_.size();
    groups_.push_back({std::string(id), std::string(vehicle_of(row, columns.vehicle)), kind, named, group});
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
    return by_key(fmt::format("trip {}\n{}\n{}", tables_, vehicle_of(row, columns.vehicle), id), id,
                  gpx ? Kind::kTrack : Kind::kRows, !gpx);
  }
  if (!columns.vehicle) return by_key(fmt::format("table {}", tables_), stem, Kind::kLog, false);
  const std::string_view vehicle = id_in(*columns.vehicle);
  return by_key(fmt::format("vehicle {}", vehicle), vehicle, Kind::kLog, true);
}

void TraceReader::add(const GpsRow& row, Index group) {
  counts_.fixes += row.fixes.size();
  for (std::size_t i = 0; i < row.fixes.size(); ++i) {
    Fix fix = row.fixes[i];
    if (fix.place == LonLat{}) {
      ++counts_.no_position;
      continue;
    }
    const std::optional<Fix> last = groups_[groups_[group].last_part].last;
    if (last && !is_timed(fix) && std::ranges::binary_search(row.part_starts, i) &&
        distance(last->place, fix.place) > kLongestUntimedGap) {
      Group part = groups_[group];
      part.id += fmt::format("-{}", ++groups_[group].parts);
      groups_[group].last_part = groups_.size();
      groups_.push_back(std::move(part));
      fix.time = row.fixes.front().time;  // A line's start time serves all its parts.
    }
    owners_.push_back(groups_[group].last_part);
    groups_[owners_.back()].last = fixes_.emplace_back(fix);
  }
}

void TraceReader::read(table::Table& table, const std::string& stem) {
  GpsColumns columns(table, options_);
  if (++tables_ <= 3) counts_.columns.push_back(fmt::format("{}: {}", table.name(), columns.describe()));
  const std::size_t first_fix = fixes_.size();
  GpsRow content;
  table.set_tolerance({options_.max_bad_rows, "--max-bad-rows"});
  table.for_each_row([&](const table::Row& row) {
    columns.read(row, content);
    add(content, group_of(columns, row, content.is_line, stem));
  });
  counts_.bad_rows += table.bad_rows();
  if (!runs_newest_first(first_fix, table.name())) return;
  std::reverse(fixes_.begin() + first_fix, fixes_.end());
  std::reverse(owners_.begin() + first_fix, owners_.end());
  ++counts_.newest_first_files;
}

// Of the table that was just read.
bool TraceReader::runs_newest_first(std::size_t first_fix, const std::string& name) const {
  const std::string& given = options_.row_order;
  if (!given.empty() && given != "oldest-first" && given != "newest-first")
    throw InputError("--row-order {} is neither oldest-first nor newest-first", table::excerpt(given));
  table::TimeDirection direction;
  std::unordered_map<Index, Index> numbers;
  bool coarse = true;
  for (std::size_t i = first_fix; i < fixes_.size(); ++i) {
    if (groups_[owners_[i]].kind == Kind::kTrack) return false;
    if (!is_timed(fixes_[i])) continue;
    direction.add(numbers.try_emplace(owners_[i], numbers.size()).first->second,
                  whole_seconds(fixes_[i].time));
    coarse = coarse && std::fmod(fixes_[i].time, 60) == 0;
  }
  if (!given.empty()) return given == "newest-first";
  // One exact time for all the fixes of a trip is its start, and says nothing of their order.
  if (const auto result = direction.result(); result != table::TimeDirection::kUnclear || !coarse)
    return result == table::TimeDirection::kNewestFirst;
  throw InputError(
      "{}: the trips come newest first, and the times are too coarse to show which way the fixes of each "
      "run; say "
      "which with --row-order oldest-first or newest-first",
      name);
}

// Where exports overlap, the first fix of a trip in one is among the fixes of that trip in the other.
void TraceReader::join_overlaps() {
  const auto may_overlap = [&](std::size_t i) {
    return groups_[owners_[i]].kind == Kind::kRows && is_timed(fixes_[i]);
  };
  const auto key = [&](std::size_t i) {
    return hash_of(std::span(&fixes_[i], 1), groups_[owners_[i]].hash());
  };
  std::vector<std::size_t> firsts(groups_.size(), SIZE_MAX);
  for (std::size_t i = 0; i < fixes_.size(); ++i) {
    std::size_t& first = firsts[owners_[i]];
    if (may_overlap(i) && (first == SIZE_MAX || fixes_[i].time < fixes_[first].time)) first = i;
  }
  std::unordered_map<std::uint64_t, Index> begun_by;
  for (const std::size_t first : firsts) {
    if (first != SIZE_MAX) begun_by.emplace(key(first), owners_[first]);
  }
  std::vector<Index> joined(groups_.size());
  std::iota(joined.begin(), joined.end(), 0);
  const auto root = [&](Index group) {
    while (joined[group] != group) group = joined[group] = joined[joined[group]];
    return group;
  };
  for (std::size_t i = 0; i < fixes_.size(); ++i) {
    const auto other = may_overlap(i) ? begun_by.find(key(i)) : begun_by.end();
    if (other == begun_by.end()) continue;
    const Index a = root(owners_[i]), b = root(other->second);
    joined[std::max(a, b)] = std::min(a, b);
  }
  for (Index& owner : owners_) owner = root(owner);
  for (Index group = 0; group < groups_.size(); ++group) groups_[group].is_copy = joined[group] != group;
}

// Each group's fixes by time, without copies and without those that have no place in that order.
std::vector<std::span<Fix>> TraceReader::put_in_order(Jagged<Fix>& grouped, const PlausibleTimes& plausible) {
  const auto is_dated = [&](const Fix& fix) { return plausible.holds(fix.time); };
  std::vector<std::span<Fix>> traces(groups_.size());
  std::unordered_set<std::uint64_t> seen;
  table::BadRows undated{grouped.values.size(), 0, {}};
  for (std::size_t i = 0; i < groups_.size(); ++i) {
    Group& group = groups_[i];
    std::span<Fix> fixes = grouped[i];
    counts_.far_off_times +=
        std::ranges::count_if(fixes, [&](const Fix& fix) { return is_timed(fix) && !is_dated(fix); });
    // A clock that was wrong throughout still orders its own fixes.
    const bool partly_dated = std::ranges::any_of(fixes, is_dated) && !std::ranges::all_of(fixes, is_dated);
    if (partly_dated && group.kind != Kind::kTrack) {
      const std::size_t lost = fixes.end() - std::stable_partition(fixes.begin(), fixes.end(), is_dated);
      if (undated.count == 0)
        undated.examples = {
            fmt::format("a fix of {} has no time, or one far from all others", table::excerpt(group.id))};
      undated.count += lost;
      fixes = fixes.first(fixes.size() - lost);
    }
    if (!partly_dated || group.kind != Kind::kTrack) sort_by_time(fixes);
    traces[i] = without_copies(fixes);
    // With neither an id nor a time, two trips may well be alike.
    if (!fixes.empty() && (group.named || is_timed(fixes[0])) &&
        !seen.insert(hash_of(traces[i], group.hash())).second) {
      group.is_copy = true;
      traces[i] = {};
    }
    counts_.copies += fixes.size() - traces[i].size();
  }
  table::Tolerance{options_.max_bad_rows, "--max-bad-rows"}.check(undated, true);
  counts_.no_time = undated.count;
  return traces;
}

// Trip by trip, since vehicles that share a log may be on the road together for only a part of it.
void TraceReader::refuse_mixed_vehicles(const Traces& traces) const {
  const std::size_t all = traces.fixes.values.size();
  std::size_t mixed = 0;
  std::string_view example;
  for (std::size_t i = 0; i < traces.size(); ++i) {
    const std::string_view vehicle = traces.vehicle(i);
    const bool vouched_for = !options_.vehicle.empty() && !vehicle.empty() && !table::is_sentinel(vehicle);
    if (vouched_for || !mixes_vehicles(traces.fixes[i])) continue;
    mixed += traces.fixes[i].size();
    example = traces.id(i);
  }
  if (10 * mixed <= all) return;
  throw InputError(
      "{} of {} fixes are in traces, such as {}, that leap to and fro faster than a car can, as if several "
      "vehicles shared an id; name the column that tells vehicles apart with --vehicle",
      mixed, all, table::excerpt(example));
}

// Trackers give the fixes between trips an id such as 0.
void TraceReader::refuse_placeholder(std::span<const std::span<Fix>> traces) const {
  std::map<std::string_view, std::vector<std::span<Fix>>> by_id;
  std::size_t all = 0;
  for (std::size_t i = 0; i < traces.size(); ++i) {
    if (groups_[i].kind != Kind::kRows) continue;
    by_id[groups_[i].id].push_back(traces[i]);
    all += traces[i].size();
  }
  for (const auto& [id, its_traces] : by_id) {
    std::size_t fixes = 0, drives = 0;
    for (const auto trace : its_traces) fixes += trace.size();
    if (!table::holds_too_many(id, fixes, all, by_id.size())) continue;
    for (const auto trace : its_traces) drives += cut_log(trace, 60 * kDefaultCutMinutes).size();
    if (drives <= 2 * its_traces.size()) continue;
    throw InputError(
        "trip {} has {} of {} fixes, from {} separate drives, so its id seems to stand for no trip; remove "
        "those "
        "rows, or cut them into trips with --cut-minutes {}",
        table::excerpt(id), fixes, all, drives, kDefaultCutMinutes);
  }
}

TraceInput TraceReader::finish() && {
  if (tables_ > 1) join_overlaps();
  const PlausibleTimes plausible(fixes_, &Fix::time);
  Jagged<Fix> grouped;
  group_into(grouped, groups_.size(), [&](const auto& put) {
    for (std::size_t i = 0; i < fixes_.size(); ++i) put(owners_[i], fixes_[i]);
  });
  fixes_ = std::vector<Fix>();
  const std::vector<std::span<Fix>> ordered = put_in_order(grouped, plausible);
  if (!options_.cut_minutes) refuse_placeholder(ordered);

  Traces traces;
  traces.fixes.values.reserve(grouped.values.size());
  counts_.cut_minutes = options_.cut_minutes.value_or(kDefaultCutMinutes);
  for (std::size_t i = 0; i < groups_.size(); ++i) {
    const Group& group = groups_[i];
    if (group.is_copy) continue;
    if (group.kind != Kind::kLog && !options_.cut_minutes) {
      traces.add(group.id, ordered[i], group.vehicle);
      continue;
    }
    const auto trips = cut_log(ordered[i], 60 * counts_.cut_minutes);
    ++counts_.logs;
    counts_.trips_from_logs += trips.size();
    for (std::size_t trip = 0; trip < trips.size(); ++trip) {
      traces.add(trips.size() == 1 ? group.id : fmt::format("{}-{}", group.id, trip + 1), trips[trip],
                 group.vehicle);
    }
  }
  // Lines and tracks have no column that could tell vehicles apart.
  if (std::ranges::any_of(groups_, [](const Group& group) { return group.kind != Kind::kTrack; }))
    refuse_mixed_vehicles(traces);
  for (Fix& fix : traces.fixes.values) {
    if (!plausible.holds(fix.time)) fix.time = kNoTime;
  }
  counts_.parked = grouped.values.size() - counts_.copies - counts_.no_time - traces.fixes.values.size();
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
