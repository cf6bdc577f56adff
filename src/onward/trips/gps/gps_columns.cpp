#include "onward/trips/gps/gps_columns.h"

#include <algorithm>
#include <array>

#include "onward/geo/place_columns.h"
#include "onward/table/text.h"
#include "onward/trips/gps/gps_table.h"

namespace onward {
namespace {

using table::ColumnSpec;

// The Porto taxi layout, known by its POLYLINE column, has a fix every 15 seconds.
constexpr double kPolylineInterval = 15;

ColumnSpec wanted_trip(const TripOptions& options) {
  return {"trip id",
          {"trip_id traj_id trajectory_id track_id trace_id ride_id journey_id", "trip track order_id",
           kGpxTrack},
          "--trip",
          options.trip};
}

ColumnSpec wanted_geometry(const TripOptions& options) {
  return {"geometry", {"geometry geom wkt the_geom polyline", "coordinates"}, "--geometry", options.geometry};
}

ColumnSpec wanted_times(const TripOptions& options) {
  ColumnSpec time = table::wanted_time(options.time);
  time.names.insert(time.names.begin(), "coord_times times timestamps");
  time.names.insert(time.names.end(), {"gps_time fix_time", "start_time", "t"});
  return time;
}

bool holds_lines(const table::Table& table, const table::Column& geometry) {
  Jagged<LonLat> lines;
  return std::ranges::any_of(table.sample(geometry), [&](std::string_view text) {
    return parse_lines(text, lines) == Geometry::kLine;
  });
}

bool has_repeats(std::vector<std::string_view> values) {
  std::ranges::sort(values);
  return std::ranges::adjacent_find(values) != values.end();
}

}  // namespace

std::vector<ColumnSpec> GpsColumns::wanted(const TripOptions& options) {
  return {wanted_trip(options),    wanted_vehicle(options),  wanted_lon(options.lon),
          wanted_lat(options.lat), wanted_geometry(options), wanted_times(options)};
}

bool GpsColumns::holds_places(const table::Table& table, const TripOptions& options) {
  return table.find(wanted_lon(options.lon)) || table.find(wanted_geometry(options));
}

GpsColumns::GpsColumns(const table::Table& table, const TripOptions& options)
    : vehicle(table.find(wanted_vehicle(options))),
      time_(table.find(wanted_times(options))),
      segment_(table.find({"track segment", {kGpxSegment}})) {
  if (options.vehicle.empty() || !options.trip.empty()) trip = table.find(wanted_trip(options));
  choose_places(table, options);
  if (geometry_ && table::fold(geometry_->name) == "polyline") interval_ = kPolylineInterval;
  if (time_ && !trip && table.sample(*time_).empty()) time_.reset();
  if (time_) times_.emplace(table, *time_, options.time_format, options.time_zone);

  // A bare "id" names a line's trip. Beside single fixes it is a row number, unless it repeats.
  const bool has_lines = geometry_ && holds_lines(table, *geometry_);
  if (trip || (vehicle && !has_lines)) return;
  const auto id = table.find(
      {"id", has_lines ? std::vector<std::string>{"id", "name"} : std::vector<std::string>{"id"}, "--trip"});
  if (has_lines) trip = id;
  if (!has_lines && id && has_repeats(table.sample(*id))) vehicle = id;
}

void GpsColumns::choose_places(const table::Table& table, const TripOptions& options) {
  const ColumnSpec geometry = wanted_geometry(options);
  if (!table.find(wanted_lon(options.lon)) || !table.find(wanted_lat(options.lat)) ||
      !options.geometry.empty()) {
    geometry_ = table.find(geometry);
  } else if (const auto found = geometry.matches(table.column_names());
             !found.empty() && options.lon.empty()) {
    // Beside a line for each trip, a longitude and latitude are only its start or its label.
    const table::Column lines = table.column(found[0]);
    if (holds_lines(table, lines) && !(trip && has_repeats(table.sample(*trip)))) geometry_ = lines;
  }
  if (geometry_) return;
  lon_ = table.require(wanted_lon(options.lon));
  lat_ = table.require(wanted_lat(options.lat));
}

bool GpsColumns::is_gpx() const { return trip && trip->name == kGpxTrack; }

void GpsColumns::read(const table::Row& row, GpsRow& out) {
  out.fixes.clear();
  out.part_starts.clear();
  out.is_line = false;
  if (geometry_) {
    const auto kind = parse_lines(row.text(*geometry_), lines_);
    if (!kind) {
      row.reject(*geometry_, "is not a point or line, as in LINESTRING (lon lat, ...) or [[lon, lat], ...]");
    }
    out.is_line = kind == Geometry::kLine;
    for (const LonLat place : lines_.values) out.fixes.push_back({place});
    if (out.is_line) out.part_starts = lines_.offsets;
  } else {
    out.fixes.push_back({{row.number(*lon_), row.number(*lat_)}});
  }
  for (const Fix& fix : out.fixes) {
    if (!in_degrees(fix.place)) throw table::BadRow("{}", why_not_degrees(fix.place));
  }
  if (segment_ && row.text(*segment_) != last_segment_) {
    last_segment_ = row.text(*segment_);
    out.part_starts.push_back(0);
  }
  if (!time_ || out.fixes.empty()) return;
  // A trip may go without times, but a log is cut by them.
  if ((trip || out.is_line) && table::means_missing(row.text(*time_))) return;
  if (out.is_line) {
    read_line_times(row, out.fixes);
  } else {
    out.fixes[0].time = table::to_seconds((*times_)(row));
  }
}

// A line has a time for each point, or one for its start, or none.
void GpsColumns::read_line_times(const table::Row& row, std::vector<Fix>& fixes) const {
  const std::string_view text = row.text(*time_);
  const std::size_t comma = text.find(',');
  const bool is_list = comma != std::string_view::npos && table::parse_time(text.substr(0, comma)) &&
                       std::ranges::count(text, ',') + 1 == std::ssize(fixes);
  if (text.starts_with('[') || is_list) {
    std::string list(text);  // Flattened, since a MultiLineString has a list for each part.
    std::erase_if(list, [](char c) { return c == '[' || c == ']' || c == '"' || c == '\''; });
    std::string_view rest = list;
    for (Fix& fix : fixes) {
      const auto time = table::parse_time(table::trim(table::take_until(rest, ',')));
      if (!time) row.reject(*time_, "lacks a time for each point, in ISO 8601 or since 1970");
      fix.time = table::to_seconds(*time);
    }
    return;
  }
  fixes[0].time = table::to_seconds((*times_)(row));
  for (std::size_t i = 1; i < fixes.size(); ++i) fixes[i].time = fixes[i - 1].time + interval_;
}

std::vector<table::Column> GpsColumns::others(const table::Table& table) const {
  std::vector<table::Column> columns = table.columns();
  std::erase_if(columns, [&](const table::Column& column) {
    const std::array used{&trip, &vehicle, &lon_, &lat_, &geometry_, &time_, &segment_};
    return table.column_names()[column.position].empty() || std::ranges::any_of(used, [&](const auto* own) {
             return *own && (*own)->position == column.position;
           });
  });
  if (!geometry_ || geometry_->name != "geometry.coordinates") return columns;
  // GeoJSON with a feature a line is read as JSON Lines. Its own columns are those of a collection.
  constexpr std::string_view kPrefix = "properties.";
  std::erase_if(columns, [&](const table::Column& column) {
    return !column.name.starts_with(kPrefix) || column.name == kPrefix;
  });
  for (table::Column& column : columns) column.name.erase(0, kPrefix.size());
  return columns;
}

std::string GpsColumns::describe() const {
  std::string text = geometry_ ? "geometry " + geometry_->name
                               : fmt::format("longitude {}, latitude {}", lon_->name, lat_->name);
  text += times_ ? ", time " + times_->name() : ", no time (the file's order is used)";
  if (trip) text += ", trip " + trip->name;
  if (vehicle) text += ", vehicle " + vehicle->name;
  return trip || vehicle ? text : text + ", no id (see --trip and --vehicle)";
}

}  // namespace onward
