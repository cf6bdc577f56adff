#include "onward/routes/planning/journey_reader.h"

#include "onward/geo/place_columns.h"
#include "onward/trips/gps/gps_table.h"

namespace onward::routes {
namespace {

using table::Column;
using table::ColumnSpec;

// The usual names of a pair's column, such as from_lon and dropoff_longitude.
ColumnSpec wanted_of_end(Role role, const char* meaning, std::initializer_list<const char*> parts) {
  constexpr std::array kStarts{"from", "origin", "pickup", "start", "source"},
      kEnds{"to", "destination", "dropoff", "end", "dest"};
  ColumnSpec spec{fmt::format("{} of the {}", meaning, role == Role::kStart ? "start" : "end"), {}};
  for (const char* end : role == Role::kStart ? kStarts : kEnds) {
    std::string& names = spec.names.emplace_back();
    for (const char* part : parts)
      names += fmt::format("{0}{1}_{2} {2}_{1}", names.empty() ? "" : " ", end, part);
  }
  return spec;
}

struct WantedPlace {
  ColumnSpec lon, lat, heading;
};

WantedPlace wanted_end(Role role) {
  return {wanted_of_end(role, "longitude", {"lon", "lng", "long", "longitude"}),
          wanted_of_end(role, "latitude", {"lat", "latitude"}),
          wanted_of_end(role, "heading", {"heading", "bearing"})};
}

Place place_in_degrees(const table::Row& row, const std::optional<Column>& heading, LonLat point) {
  if (!in_degrees(point)) throw table::BadRow("{}", why_not_degrees(point));
  Place place{.point = point};
  if (!heading || row.text(*heading).empty() || table::means_missing(row.text(*heading))) return place;
  // Receivers give -1 for a heading that they do not know.
  if (const double degrees = row.number(*heading); degrees >= 0) place.heading = degrees;
  if (place.heading > 360) row.reject(*heading, "is no heading in degrees from 0 to 360");
  return place;
}

struct CoordinateColumns {
  CoordinateColumns(const table::Table& table, const WantedPlace& wanted)
      : lon(table.require(wanted.lon)), lat(table.require(wanted.lat)), heading(table.find(wanted.heading)) {}

  Place operator()(const table::Row& row) const {
    return place_in_degrees(row, heading, {row.number(lon), row.number(lat)});
  }

  Column lon, lat;
  std::optional<Column> heading;
};

std::string id_or_line(const table::Row& row, const std::optional<Column>& id) {
  return id ? std::string(row.id(*id)) : std::to_string(row.line());
}

// Returns a note that names the columns.
std::string read_pairs(table::Table& table, const TripOptions& options, JourneyInput& input) {
  const CoordinateColumns from(table, wanted_end(Role::kStart)), to(table, wanted_end(Role::kEnd));
  const auto id =
      table.find({"trip id",
                  {"trip_id pair_id route_id", "trip", "order_id booking_id job_id", "id", "order"},
                  "--trip",
                  options.trip});
  const auto vehicle = table.find(wanted_vehicle(options));
  const auto start = table.find({"start time",
                                 {"start_time started_at departure_time start_timestamp",
                                  "depart departure pickup_time pickup_datetime"},
                                 "--time",
                                 options.time});
  std::optional<table::TimeColumn> times;
  if (start) times.emplace(table, *start, options.time_format, options.time_zone);
  table.set_tolerance({options.max_bad_rows, "--max-bad-rows"});
  table.for_each_row([&](const table::Row& row) {
    const std::string name = id_or_line(row, id);
    std::string_view fault = "bad coordinates";
    try {
      Journey journey{{from(row), to(row)}};
      fault = "bad time";
      if (start && !row.text(*start).empty() && !table::means_missing(row.text(*start)))
        journey.depart = table::to_seconds((*times)(row));
      fault = "bad vehicle";
      journey.vehicle = vehicle_of(row, vehicle);
      input.journeys.add(name, std::move(journey));
    } catch (const table::BadRow&) {
      // It counts as a bad row, and still gets its answer.
      input.journeys.add(name, {}, fault);
      throw;
    }
  });
  input.read.counts.bad_rows += table.bad_rows();
  return fmt::format("{}: from {},{} to {},{}, trip {}, start time {}", table.name(), from.lon.name,
                     from.lat.name, to.lon.name, to.lat.name, id ? id->name : "by line number",
                     times ? times->name() : "not given");
}

// A trip's end may be on a correction, which a plan may not drive. Its coordinates then stand in for it.
Place place_of_end(const Network& network, Index edge, Role role) {
  if (!network.is_correction(edge)) return {edge};
  return {.point = role == Role::kStart ? network.start(edge) : network.end(edge)};
}

}  // namespace

void Journeys::add(const Network& network, const Trips& trips) {
  for (std::size_t row = 0; row < trips.size(); ++row) {
    const Route trip = trips.edges[row];
    const std::string_view fault = trip.empty()              ? "no edges"
                                   : trip.front() == kNoEdge ? "unknown first edge"
                                   : trip.back() == kNoEdge  ? "unknown last edge"
                                                             : "";
    Journey journey{{}, trips.start_times[row], std::string(trips.vehicle(row))};
    if (fault.empty())
      journey.places = {place_of_end(network, trip.front(), Role::kStart),
                        place_of_end(network, trip.back(), Role::kEnd)};
    add(trips.id(row), std::move(journey), fault);
  }
}

Journey journey_of(std::span<const Fix> trace, std::string_view vehicle) {
  return {{{.point = trace.front().place}, {.point = trace.back().place}},
          trace.front().time,
          std::string(vehicle)};
}

JourneyInput read_journeys(const Model& model, const table::Sources& sources, TripOptions options) {
  sources.refuse_repeats();
  options.ends_only = true;
  if (options.time_zone.empty()) options.time_zone = model.times.zone().name();
  const WantedPlace from = wanted_end(Role::kStart), to = wanted_end(Role::kEnd);
  std::vector<ColumnSpec> wanted = TripColumns::wanted(options);
  wanted.append_range(TraceReader::wanted(options));
  wanted.insert(wanted.end(), {from.lon, from.lat, to.lon, to.lat});

  JourneyInput input;
  std::vector<std::string> notes;
  TripReader matched(*model.network, options);
  std::optional<TraceReader> raw;
  for (const table::Source& source : sources) {
    table::Table table = open_gps_table(source, wanted);
    if (TripColumns::holds_trips(table, options)) {
      matched.read(table);
      input.journeys.add(*model.network, std::exchange(matched.trips, {}));
    } else if (GpsColumns::holds_places(table, options) && !(table.find(from.lon) && table.find(to.lon))) {
      (raw ? *raw : raw.emplace(options)).read(table, file_stem(source.path()));
    } else {
      table.require({"from_lon of pairs, edges of trips, or the longitude of GPS", from.lon.names});
      notes.push_back(read_pairs(table, options, input));
    }
  }
  matched.counts.bad_rows += input.read.counts.bad_rows;
  input.read.counts = std::move(matched.counts);
  if (raw) {
    TraceInput gps = std::move(*raw).finish();
    for (std::size_t row = 0; row < gps.traces.size(); ++row)
      input.journeys.add(gps.traces.id(row), journey_of(gps.traces.fixes[row], gps.traces.vehicle(row)));
    input.read.gps = std::move(gps.counts);
  }
  if (std::ranges::none_of(input.journeys.faults, &std::string_view::empty)) {
    const auto& examples = input.read.counts.examples;
    throw InputError(
        "there is no trip with a known start and end{}; check that the trips are for this version of the map",
        examples.empty() ? "" : " (" + examples.front() + ")");
  }
  input.read.counts.examples.append_range(notes);
  return input;
}

NamedPlaces read_places(const Network& network, const table::Source& source) {
  const WantedPlace wanted{
      {"longitude", wanted_lon().names}, {"latitude", wanted_lat().names}, {"heading", {"heading bearing"}}};
  const ColumnSpec wanted_id{"id", {"id place_id", "stop_id location_id", "name"}},
      wanted_edge{"edge", {"edge_id edge"}}, wanted_point{"geometry", {"geometry geom wkt"}};
  table::Table table = open_gps_table(source, {wanted_id, wanted.lon, wanted.lat, wanted_edge, wanted_point});
  const auto id = table.find(wanted_id), heading = table.find(wanted.heading),
             point = table.find(wanted_point), edge = table.find(wanted_edge);
  std::optional<CoordinateColumns> coordinates;
  if (table.find(wanted.lon) || !(point || edge)) coordinates.emplace(table, wanted);

  Jagged<LonLat> parsed;
  const auto place_of = [&](const table::Row& row) {
    if (coordinates) return (*coordinates)(row);
    if (edge) {
      const std::optional<Index> found = network.edge_ids().find(row.id(*edge));
      if (!found) row.reject(*edge, "is not in the network");
      return Place{*found};
    }
    if (parse_lines(row.text(*point), parsed) != Geometry::kPoint || parsed.values.empty())
      row.reject(*point, "is no point");
    return place_in_degrees(row, heading, parsed.values.front());
  };
  NamedPlaces named;
  table.for_each_row([&](const table::Row& row) {
    const std::string name = id_or_line(row, id);
    named.places.push_back(place_of(row));
    named.ids.add_row(name);
  });
  if (named.places.empty()) throw InputError("{} has no places", table.name());
  named.bad_rows = table.bad_rows();
  return named;
}

}  // namespace onward::routes
