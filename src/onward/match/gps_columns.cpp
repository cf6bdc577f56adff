#include "onward/match/gps_columns.h"

#include <algorithm>

#include "onward/network/folder.h"
#include "onward/table/text.h"

namespace onward {
namespace {

using table::Wanted;

// The Porto taxi layout, known by its POLYLINE column, has a fix every 15 seconds.
constexpr double kPolylineInterval = 15;

Wanted wanted_trip(const TripOptions& options) {
  return {"trip id",
          {"trip_id traj_id trajectory_id track_id trace_id ride_id journey_id", "trip track order_id"},
          "--trip",
          options.trip};
}

Wanted wanted_vehicle(const TripOptions& options) {
  return {"vehicle id",
          {"vehicle_id vehicle", "taxi_id car_id truck_id bus_id cab_id taxi",
           "device_id unit_id tracker_id device imei", "vin plate license_plate", "driver_id driver",
           "user_id uid"},
          "--vehicle",
          options.vehicle};
}

Wanted wanted_geometry(const TripOptions& options) {
  return {"geometry", {"geometry geom wkt the_geom polyline", "coordinates"}, "--geometry", options.geometry};
}

Wanted wanted_times(const TripOptions& options) {
  Wanted time = table::wanted_time(options.time);
  time.names.insert(time.names.begin(), "coord_times times timestamps");
  time.names.insert(time.names.end(), {"gps_time fix_time", "start_time", "t"});
  return time;
}

// As opposed to a line, which may also have just one point.
bool is_point(std::string_view geometry) {
  if (table::consume(geometry, "[")) return table::trim(geometry).find_first_of("[]") != 0;
  return table::fold(geometry.substr(0, geometry.find('('))).find("point") != std::string::npos;
}

bool has_repeats(std::vector<std::string_view> values) {
  std::ranges::sort(values);
  return std::ranges::adjacent_find(values) != values.end();
}

}  // namespace

std::vector<Wanted> GpsColumns::wanted(const TripOptions& options) {
  return {wanted_trip(options),    wanted_vehicle(options),  wanted_lon(options.lon),
          wanted_lat(options.lat), wanted_geometry(options), wanted_times(options)};
}

bool GpsColumns::holds_places(const table::Table& table, const TripOptions& options) {
  return table.find(wanted_lon(options.lon)) || table.find(wanted_geometry(options));
}

GpsColumns::GpsColumns(const table::Table& table, const TripOptions& options)
    : vehicle(table.find(wanted_vehicle(options))), time_(table.find(wanted_times(options))) {
  if (options.vehicle.empty() || !options.trip.empty()) trip = table.find(wanted_trip(options));
  const bool has_pair = table.find(wanted_lon(options.lon)) && table.find(wanted_lat(options.lat));
  if (!has_pair || !options.geometry.empty()) geometry_ = table.find(wanted_geometry(options));
  if (!geometry_) {
    lon_ = table.require(wanted_lon(options.lon));
    lat_ = table.require(wanted_lat(options.lat));
  } else if (table::fold(geometry_->name) == "polyline") {
    interval_ = kPolylineInterval;
  }
  if (time_ && table.sample(*time_).empty()) time_.reset();
  if (time_) times_.emplace(table, *time_, options.time_format);

  // A bare "id" names a line's trip. Beside single fixes it is a row number, unless it repeats.
  const bool has_lines = geometry_ && !std::ranges::all_of(table.sample(*geometry_), is_point);
  if (trip || (vehicle && !has_lines)) return;
  const auto id = table.find(
      {"id", has_lines ? std::vector<std::string>{"id", "name"} : std::vector<std::string>{"id"}, "--trip"});
  if (has_lines) trip = id;
  if (!has_lines && id && has_repeats(table.sample(*id))) vehicle = id;
}

bool GpsColumns::read(const table::Row& row, std::vector<Fix>& fixes) {
  fixes.clear();
  const bool is_line = geometry_ && !is_point(row.text(*geometry_));
  if (geometry_) {
    if (!parse_lines(row.text(*geometry_), lines_)) {
      row.reject(*geometry_, "is not a point or line, as in LINESTRING (lon lat, ...) or [[lon, lat], ...]");
    }
    for (const LonLat place : lines_.values) fixes.push_back({place});
  } else {
    fixes.push_back({{row.number(*lon_), row.number(*lat_)}});
  }
  for (const Fix& fix : fixes) {
    if (!in_degrees(fix.place)) throw table::BadRow("{}", why_not_degrees(fix.place));
  }
  if (!time_ || fixes.empty()) return is_line;
  if (is_line) {
    read_line_times(row, fixes);
  } else {
    fixes[0].time = table::to_seconds((*times_)(row));
  }
  return is_line;
}

// A line has a time for each point, or one for its start, or none.
void GpsColumns::read_line_times(const table::Row& row, std::vector<Fix>& fixes) const {
  const std::string_view text = row.text(*time_);
  if (text.empty()) return;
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

std::string GpsColumns::describe() const {
  std::string text = geometry_ ? "geometry " + geometry_->name
                               : fmt::format("longitude {}, latitude {}", lon_->name, lat_->name);
  text += times_ ? ", time " + times_->name() : ", no time (the file's order is used)";
  if (trip) text += ", trip " + trip->name;
  if (vehicle) text += ", vehicle " + vehicle->name;
  return trip || vehicle ? text : text + ", no id (see --trip and --vehicle)";
}

}  // namespace onward
