#pragma once

#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "onward/network/network.h"

namespace onward {

// Times are seconds since 1970. This one is NaN, so test for it with std::isnan.
constexpr double kNoTime = std::numeric_limits<double>::quiet_NaN();

// Routes on a Network. The pieces of one trip are consecutive rows with the same id and vehicle.
struct Trips {
  Texts ids;
  Jagged<Index> edges;
  std::vector<double> start_times;
  Texts vehicles;  // Empty where it is not known.

  std::size_t size() const { return edges.size(); }
  std::string_view id(std::size_t row) const { return text_at(ids, row); }
  std::string_view vehicle(std::size_t row) const {
    return row < vehicles.size() ? text_at(vehicles, row) : "";
  }
  // Whether the row is a further piece of the trip before it. Each vehicle may number its trips from 1.
  bool continues(std::size_t row) const;

  void add(std::string_view id, std::span<const Index> route, double start_time = kNoTime,
           std::string_view vehicle = "") {
    ids.add_row(id);
    edges.add_row(route);
    start_times.push_back(start_time);
    vehicles.add_row(vehicle);
  }
};

// A further column to write, with a value for each row. A number that is not finite is left empty.
struct TripColumn {
  enum class Type : std::uint8_t { kNumber, kInteger, kBoolean };  // What its numbers stand for.

  std::string name;
  std::variant<std::vector<double>, Texts> values;
  Type type = Type::kNumber;

  // Text, a number, an integer, a bool, or null if it is not finite.
  Json at(std::size_t row) const;
};

// Appends a vehicle_id column if any of the trips has a vehicle.
void add_vehicle_column(const Trips& trips, std::vector<TripColumn>& columns);

// Writes trip_id, start_time if any is known, edges, the columns, and the network's fingerprint as `map`.
// The file is GeoJSON if its name ends in .geojson or .json, and otherwise CSV.
void write_trips(const std::string& path, const Network& network, const Trips& trips,
                 const std::vector<TripColumn>& columns = {});

// One row as a GeoJSON feature, with the same fields as properties. Its geometry is null if there is none.
Json trip_feature(const Network& network, const Trips& trips, const std::vector<TripColumn>& columns,
                  std::size_t row);

// A time to the millisecond, or "" for kNoTime.
std::string format_seconds(double time);

}  // namespace onward
