#include "onward/match/match_tables.h"

#include <algorithm>

#include "onward/network/edge_index.h"
#include "onward/trips/trip_reader.h"

namespace onward {
namespace {

using Type = TripColumn::Type;

double rounded(double value, double steps) { return std::round(value * steps) / steps; }

// A name that Onward writes, or would take for its own when it reads the table, gets a prefix.
void add_own_column(std::string name, Texts values, std::vector<TripColumn>& columns) {
  std::vector<table::ColumnSpec> taken = TripColumns::wanted({});
  taken.push_back({"", {"map", kEntryColumn, "duration_s"}});
  for (const TripColumn& column : columns) taken.push_back({"", {column.name}});
  const auto is_taken = [&] {
    return table::count_found(taken, std::span(&name, 1)) > 0 ||
           std::ranges::contains(columns, name, &TripColumn::name);
  };
  while (is_taken()) {
    std::ranges::replace(name, '.',
                         '_');  // A dotted name also answers to its last part, whatever its prefix.
    name.insert(0, "gps_");
  }
  columns.push_back({std::move(name), std::move(values)});
}

bool is_of_whole_traces(const Texts& values, const Traces& traces) {
  const auto differ = [&](const Fix& a, const Fix& b) {
    return text_at(values, a.row) != text_at(values, b.row);
  };
  for (std::size_t trace = 0; trace < traces.size(); ++trace) {
    if (std::ranges::adjacent_find(traces.fixes[trace], differ) != traces.fixes[trace].end()) return false;
  }
  return true;
}

void add_ways(const Network& network, std::span<const Index> route, Texts& lists) {
  std::string_view last;
  for (const Index edge : route) {
    const std::string_view way = network.way_id(edge);
    if (way.empty() || way == last) continue;
    if (!last.empty()) lists.values.push_back(' ');
    lists.values.append_range(way);
    last = way;
  }
  lists.end_row();
}

}  // namespace

std::pair<Trips, std::vector<TripColumn>> piece_table(const Network& network, const Traces& traces,
                                                      const TraceMatches& matches) {
  Trips trips;
  std::vector<TripColumn> columns;
  struct Row {
    std::size_t trace, number;
    const TraceMatch& match;
    const Piece& piece;
  };
  std::vector<Row> rows;
  Texts ways;
  for (std::size_t trace = 0; trace < traces.size(); ++trace) {
    const TraceMatch& match = matches.traces[trace];
    for (std::size_t i = 0; i < match.pieces.size(); ++i) {
      const Piece& piece = match.pieces[i];
      rows.push_back({trace, i + 1, match, piece});
      trips.add(traces.id(trace), piece.edges, piece.start_time, traces.vehicle(trace), piece.entry_times,
                match.extent_of(i, traces.fixes[trace]));
      add_ways(network, piece.edges, ways);
    }
  }
  const auto add = [&](const char* name, Type type, const auto& value_of) {
    std::vector<double> values(rows.size());
    std::ranges::transform(rows, values.begin(), value_of);
    columns.push_back({name, std::move(values), type});
  };
  add("piece", Type::kInteger, [](const Row& row) { return row.number; });
  add("confidence", Type::kNumber, [](const Row& row) { return rounded(row.piece.confidence, 1000); });
  add("fixes", Type::kInteger, [](const Row& row) { return row.piece.fixes; });
  add("length_m", Type::kNumber, [&](const Row& row) { return std::round(network.length(row.piece.edges)); });
  add_vehicle_column(trips, columns);
  if (!trips.entry_times.values.empty()) columns.push_back({kEntryColumn, trips.entry_times});
  add("duration_s", Type::kNumber,
      [](const Row& row) { return rounded(row.piece.end_time - row.piece.start_time, 10); });
  add("start_offset_m", Type::kNumber, [](const Row& row) { return rounded(row.piece.from_offset, 10); });
  add("end_offset_m", Type::kNumber, [](const Row& row) { return rounded(row.piece.to_offset, 10); });
  add("explained", Type::kNumber, [](const Row& row) { return rounded(row.match.explained, 1000); });
  add("starts_late", Type::kBoolean, [](const Row& row) { return row.match.starts_late; });
  add("cut_short", Type::kBoolean, [](const Row& row) { return row.match.cut_short; });
  if (!network.data().way_ids.values.empty()) columns.push_back({"way_ids", std::move(ways)});

  for (std::size_t i = 0; i < traces.own.names.size(); ++i) {
    if (!is_of_whole_traces(traces.own.values[i], traces)) continue;
    Texts values;
    for (const Row& row : rows) values.add_row(traces.own.values[i][traces.fixes[row.trace].front().row]);
    add_own_column(traces.own.names[i], std::move(values), columns);
  }
  return {std::move(trips), std::move(columns)};
}

std::vector<TripColumn> fix_table(const Network& network, const Traces& traces, const TraceMatches& matches) {
  Texts ids, vehicles, fates, edges, ways;
  std::vector<double> times, lons, lats, pieces, offsets, distances, road_lons, road_lats;
  for (std::size_t trace = 0; trace < traces.size(); ++trace) {
    for (std::size_t i = 0; i < traces.fixes[trace].size(); ++i) {
      const Fix& fix = traces.fixes[trace][i];
      const FixMatch& match = matches.traces[trace].fixes[i];
      const LonLat point = match.matched() ? place_on(network, match.edge, match.offset) : LonLat{NAN, NAN};
      ids.add_row(traces.id(trace));
      vehicles.add_row(traces.vehicle(trace));
      times.push_back(rounded(fix.time, 1000));
      lons.push_back(fix.place.lon);
      lats.push_back(fix.place.lat);
      const bool stands = match.fate == FixMatch::Fate::kStray && !matches.traces[trace].moved;
      fates.add_row(stands ? "stationary" : name_of(match.fate));
      pieces.push_back(match.matched() ? match.piece + 1.0 : NAN);
      edges.add_row(match.matched() ? network.edge_ids()[match.edge] : "");
      ways.add_row(match.matched() ? network.way_id(match.edge) : "");
      offsets.push_back(rounded(match.offset, 10));
      distances.push_back(rounded(match.distance, 10));
      road_lons.push_back(rounded(point.lon, 1e7));
      road_lats.push_back(rounded(point.lat, 1e7));
    }
  }
  std::vector<TripColumn> columns;
  const auto add = [&](const char* name, auto& values, Type type = Type::kNumber) {
    columns.push_back({name, std::move(values), type});
  };
  add("trip_id", ids);
  if (!vehicles.values.empty()) add("vehicle_id", vehicles);
  add("time", times);
  add("lon", lons);
  add("lat", lats);
  add("status", fates);
  add("piece", pieces, Type::kInteger);
  add("edge_id", edges);
  add("way_id", ways);
  add("offset_m", offsets);
  add("distance_m", distances);
  add("road_lon", road_lons);
  add("road_lat", road_lats);

  for (std::size_t i = 0; i < traces.own.names.size(); ++i) {
    Texts values;
    for (const Fix& fix : traces.fixes.values) values.add_row(traces.own.values[i][fix.row]);
    add_own_column(traces.own.names[i], std::move(values), columns);
  }
  return columns;
}

}  // namespace onward
