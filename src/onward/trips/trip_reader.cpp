#include "onward/trips/trip_reader.h"

#include <nlohmann/json.hpp>

#include "onward/base/hash.h"
#include "onward/network/osm_ids.h"
#include "onward/table/text.h"
#include "onward/trips/plausible_times.h"

namespace onward {
namespace {

constexpr double kLongestTrip = 1e7;  // Seconds. Larger numbers are times since 1970.

table::ColumnSpec wanted_edges(const TripOptions& options) {
  return {"edges", {"edges edge_ids cpath"}, "--edges", options.edges};
}
table::ColumnSpec wanted_id(const TripOptions& options) {
  return {"trip id", {"trip_id traj_id trajectory_id route_id", "trip", "id"}, "--trip", options.trip};
}
table::ColumnSpec wanted_start(const TripOptions& options) {
  return {"start time", {"start_time started_at departure_time start_timestamp"}, "--time", options.time};
}

bool is_fingerprint(std::string_view text) {
  return text.size() == 11 && text[0] == 'm' &&
         text.find_first_not_of("0123456789abcdef", 1) == std::string_view::npos;
}

// Returns false, with no entries, unless there is a time for each of `count` edges and none runs backward.
bool parse_entry_times(std::span<const std::string_view> texts, std::size_t count,
                       std::vector<float>& entries) {
  entries.clear();
  if (texts.empty()) return true;
  for (const std::string_view text : texts) {
    const auto seconds =
        static_cast<float>(std::clamp(table::parse_number(text).value_or(-1), -1.0, kLongestTrip));
    if (!(seconds >= (entries.empty() ? 0 : entries.back()) && seconds < kLongestTrip)) break;
    entries.push_back(seconds);
  }
  if (entries.size() == count && texts.size() == count) return true;
  entries.clear();
  return false;
}

// NaN unless the cell holds a number from 0 up to the limit.
float amount_in(const table::Row& row, const std::optional<table::Column>& column, double limit) {
  const double amount = column ? table::parse_number(row.text(*column)).value_or(-1) : -1;
  return amount >= 0 && amount < limit ? static_cast<float>(amount) : NAN;
}

bool is_set(const table::Row& row, const std::optional<table::Column>& column) {
  return column && table::is_among(row.text(*column), {"1", "1.0", "true"});
}

// Of a route's edges from `first` up to `end`.
Extent extent_of_part(const Network& network, std::span<const Index> route, std::span<const float> entries,
                      Extent whole, std::size_t first, std::size_t end) {
  const auto entry = [&](std::size_t i) { return entries.empty() ? NAN : entries[i] - entries[0]; };
  if (end < route.size()) {
    whole.seconds = entry(end);
    whole.to_offset = network.length(route[end - 1]);
    whole.cut_short = true;
  }
  if (first > 0) {
    whole.seconds -= entry(first);
    whole.from_offset = 0;
    whole.starts_late = true;
  }
  if (whole.seconds < 0) whole.seconds = NAN;
  // Files round their offsets, and may have measured on another map.
  whole.from_offset = std::min(whole.from_offset, network.length(route[first]));
  whole.to_offset = std::min(whole.to_offset, network.length(route[end - 1]));
  return whole;
}

// Tells a file from another map by how badly its trips fit, for files that do not name their map.
struct Fit {
  std::size_t edges = 0, misfits = 0;

  void add(const Network& network, std::span<const Index> route, bool should_connect) {
    edges += route.size();
    for (std::size_t i = 0; i < route.size(); ++i) {
      const bool follows = should_connect && i > 0 && route[i - 1] != kNoEdge && route[i - 1] != route[i];
      if (route[i] == kNoEdge || (follows && network.to_node(route[i - 1]) != network.from_node(route[i])))
        ++misfits;
    }
  }

  // A few faults in a small file prove nothing.
  bool is_other_map() const { return misfits >= 20 && misfits * 8 > edges; }
};

}  // namespace

table::ColumnSpec wanted_vehicle(const TripOptions& options) {
  return {"vehicle id",
          {"vehicle_id vehicle", "taxi_id car_id truck_id bus_id cab_id taxi",
           "device_id unit_id tracker_id device imei", "vin plate license_plate", "driver_id driver",
           "user_id uid"},
          "--vehicle",
          options.vehicle};
}

std::string_view vehicle_of(const table::Row& row, const std::optional<table::Column>& column) {
  return column && !table::means_nobody(row.text(*column)) ? row.text(*column) : "";
}

Json TripCounts::summary() const {
  return {{"bad_rows", bad_rows.count},
          {"unknown_edges", unknown_edges},
          {"gaps", gaps},
          {"forbidden_turns", forbidden_turns},
          {"too_short", too_short},
          {"copied_rows", copies},
          {"far_off_times", far_off_times},
          {"bad_entry_times", bad_entry_times},
          {"bad_durations", bad_durations},
          {"from_other_maps", from_other_maps}};
}

std::vector<std::string> TripCounts::notes() const {
  std::vector<std::string> lines = bad_rows.notes();
  lines.insert(lines.end(), examples.begin(), examples.end());
  if (copies > 0)
    lines.push_back(fmt::format("{} rows of trips were exported twice, and count once", copies));
  if (far_off_times > 0)
    lines.push_back(
        fmt::format("{} start times lie far from all others, and are taken for missing", far_off_times));
  if (bad_entry_times > 0) {
    lines.push_back(
        fmt::format("{} rows are used without their {}, which must be seconds after the start, one for each "
                    "edge and never falling",
                    bad_entry_times, kEntryColumn));
  }
  if (bad_durations > 0) {
    lines.push_back(fmt::format(
        "{} rows are used without their duration_s, which must be a number of seconds", bad_durations));
  }
  if (from_other_maps > 0) {
    lines.push_back(fmt::format(
        "{} rows were matched on another version of the map, and are used where their roads are unchanged",
        from_other_maps));
  }
  if (unknown_edges + gaps + forbidden_turns + too_short > 0) {
    lines.push_back(
        fmt::format("Trips were split or dropped at {} unknown edges, {} gaps and {} forbidden turns; {} "
                    "were too short to use",
                    unknown_edges, gaps, forbidden_turns, too_short));
  }
  return lines;
}

std::vector<table::ColumnSpec> TripColumns::wanted(const TripOptions& options) {
  return {wanted_edges(options), wanted_id(options), wanted_vehicle(options), wanted_start(options)};
}

bool TripColumns::holds_trips(const table::Table& table, const TripOptions& options) {
  return table.find(wanted_edges(options)).has_value();
}

TripColumns::TripColumns(const table::Table& table, const TripOptions& options)
    : edges(table.require(wanted_edges(options))),
      id(table.find(wanted_id(options))),
      vehicle(table.find(wanted_vehicle(options))),
      map(table.find({"map", {"map"}})),
      time(table.find(wanted_start(options))),
      entry_times(table.find({"entry times", {kEntryColumn}})),
      duration(table.find({"duration", {"duration_s"}})),
      from_offset(table.find({"start offset", {"start_offset_m"}})),
      to_offset(table.find({"end offset", {"end_offset_m"}})),
      starts_late(table.find({"starts late", {"starts_late"}})),
      cut_short(table.find({"cut short", {"cut_short"}})),
      all(table.columns()) {
  if (time) times.emplace(table, *time, options.time_format, options.time_zone);
}

std::string TripColumns::id_of(const table::Row& row) const {
  return id ? std::string(row.id(*id)) : std::to_string(row.line());
}

double TripColumns::start_time_of(const table::Row& row) const {
  if (!time || row.text(*time).empty() || table::means_missing(row.text(*time))) return kNoTime;
  return table::to_seconds((*times)(row));
}

Extent TripColumns::extent_of(const table::Row& row) const {
  constexpr double kLongestEdge = 1e8;
  return {amount_in(row, from_offset, kLongestEdge), amount_in(row, to_offset, kLongestEdge),
          amount_in(row, duration, kLongestTrip), is_set(row, starts_late), is_set(row, cut_short)};
}

bool TripCopies::is_copy(const TripColumns& columns, const table::Row& row) {
  const double time = columns.start_time_of(row);
  exact_clock_ = exact_clock_ || (!std::isnan(time) && std::fmod(time, 60) != 0);
  const bool named = columns.id && !table::means_nobody(row.text(*columns.id));
  std::uint64_t key = row.fingerprint(columns.all);
  // An id and a time of day tell a trip from all others, whatever else an export adds, such as a row number.
  if (named && !std::isnan(time) && std::fmod(time, table::to_seconds(table::kDay)) != 0) {
    key = hash_of(std::span(&time, 1));
    for (const std::string_view part :
         {row.text(*columns.id), vehicle_of(row, columns.vehicle), row.text(columns.edges)})
      key = hash_of(part, key);
  }
  const bool seen = !seen_.insert(key).second;
  return seen && (named || (exact_clock_ && !std::isnan(time)));
}

std::size_t forget_far_off_times(std::span<double> times) {
  const PlausibleTimes plausible(times);
  std::size_t count = 0;
  for (double& time : times) {
    if (std::isnan(time) || plausible.holds(time)) continue;
    time = kNoTime;
    ++count;
  }
  return count;
}

TripReader::TripReader(const Network& network, TripOptions options)
    : network_(network), options_(std::move(options)) {}

void TripReader::read(table::Table& table) {
  constexpr std::string_view kRemedy =
      "use the map they were matched on (--network takes its network folder, or a model trained on it), or "
      "match them again";
  const TripColumns columns(table, options_);
  const std::string& map = network_.fingerprint();
  std::vector<std::string_view> ids, entry_texts;
  std::vector<float> entries;
  std::vector<Index> route;
  Fit fit;
  table.set_tolerance({options_.max_bad_rows, "--max-bad-rows"});
  table.for_each_row([&](const table::Row& row) {
    row.list(columns.edges, ids);
    const std::string_view named = columns.map ? row.text(*columns.map) : "";
    const bool other_map = named != map && is_fingerprint(named);
    if (other_map && !std::ranges::all_of(ids, is_osm_edge_id)) {
      throw InputError("{}: these trips were matched on another version of the map ({}, not {}); {}",
                       row.place(), named, map, kRemedy);
    }
    route.clear();
    for (const std::string_view id : ids) route.push_back(network_.edge_ids().find(id).value_or(kNoEdge));
    const std::string id = columns.id_of(row);
    fit.add(network_, route, !options_.ends_only || route.size() > 2);
    if (!options_.ends_only && copies_.is_copy(columns, row)) {
      ++counts.copies;
      return;
    }
    if (columns.entry_times && !options_.ends_only) {
      row.list(*columns.entry_times, entry_texts);
      if (!parse_entry_times(entry_texts, route.size(), entries)) ++counts.bad_entry_times;
    }
    const Extent extent = columns.extent_of(row);
    const std::string_view duration = columns.duration ? row.text(*columns.duration) : "";
    if (std::isnan(extent.seconds) && !duration.empty() && !table::means_missing(duration))
      ++counts.bad_durations;
    std::string fault =
        add(id, route, columns.start_time_of(row), vehicle_of(row, columns.vehicle), entries, extent);
    if (other_map) ++counts.from_other_maps;
    if (fault.empty() || counts.examples.size() >= table::BadRows::kMaxExamples) return;
    if (const auto unknown = std::ranges::find(route, kNoEdge); unknown != route.end()) {
      fault = fmt::format("edge {} is not in the network", table::excerpt(ids[unknown - route.begin()]));
    }
    counts.examples.push_back(fmt::format("{}: {}", row.place(), fault));
  });
  counts.bad_rows += table.bad_rows();
  if (fit.is_other_map()) {
    throw InputError(
        "{}: {} of {} edges are unknown or do not follow on, so these trips seem to be matched on another "
        "version of the map; {}",
        table.name(), fit.misfits, fit.edges, kRemedy);
  }
}

std::string TripReader::add(std::string_view id, std::span<const Index> route, double start_time,
                            std::string_view vehicle, std::span<const float> entry_times,
                            const Extent& extent) {
  if (options_.ends_only) return add_ends(id, route, start_time, vehicle);
  std::string fault;
  const std::size_t trips_before = trips.size();
  std::vector<Index> piece;
  std::vector<double> times;
  std::size_t first = 0;
  const auto end_piece = [&](std::size_t end) {
    // Where that is known, a piece starts when its first edge is entered.
    if (piece.size() > 1) {
      trips.add(id, piece, start_time + (times.empty() ? 0 : times.front()), vehicle, entry_times_of(times),
                extent_of_part(network_, route, entry_times, extent, first, end));
    }
    piece.clear();
    times.clear();
  };
  for (std::size_t i = 0; i < route.size(); ++i) {
    const Index edge = route[i];
    if (edge == kNoEdge) {
      ++counts.unknown_edges;
      if (fault.empty()) fault = "an edge is not in the network";
      end_piece(i);
      continue;
    }
    if (!piece.empty() && !network_.find_turn(piece.back(), edge)) {
      if (edge == piece.back()) continue;  // Some matchers give an edge once for each fix on it.
      const bool touches = network_.to_node(piece.back()) == network_.from_node(edge);
      ++(touches ? counts.forbidden_turns : counts.gaps);
      if (fault.empty()) {
        fault = fmt::format("edge {} {} edge {}", network_.edge_ids()[piece.back()],
                            touches ? "has a forbidden turn onto" : "does not lead to",
                            network_.edge_ids()[edge]);
      }
      end_piece(i);
    }
    if (piece.empty()) first = i;
    piece.push_back(edge);
    if (!entry_times.empty()) times.push_back(entry_times[i]);
  }
  end_piece(route.size());
  if (trips.size() > trips_before) return fault;
  ++counts.too_short;
  return fault.empty() ? "the trip has fewer than two edges" : fault;
}

std::string TripReader::add_ends(std::string_view id, std::span<const Index> route, double start_time,
                                 std::string_view vehicle) {
  trips.add(id, route.empty() ? std::vector<Index>() : std::vector{route.front(), route.back()}, start_time,
            vehicle);
  if (!route.empty() && route.front() != kNoEdge && route.back() != kNoEdge) return "";
  ++(route.empty() ? counts.too_short : counts.unknown_edges);
  return "the trip lacks a known first and last edge";
}

}  // namespace onward
