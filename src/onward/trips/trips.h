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

struct Fix {
  LonLat place;
  double time = kNoTime;
  Index row = 0;  // Of the user's own columns, where those are kept.

  bool is_timed() const { return !std::isnan(time); }
};

// Where and for how long a row of Trips runs. What is not known is NaN.
struct Extent {
  float from_offset = NAN, to_offset = NAN;  // Metres along its first edge and its last.
  float seconds = NAN;                       // Waiting included.
  // Whether the vehicle had come from elsewhere, or drove on, as it does where a trace leaves the map.
  bool starts_late = false, cut_short = false;
  Fix origin{{NAN, NAN}}, destination{{NAN, NAN}};  // The first and last fix of the whole trip.
};

// Routes on a Network, as columns. A row is a trip, or one of its pieces, which follow each other.
struct Trips {
  Texts ids;
  Jagged<Index> edges;
  std::vector<double> start_times;
  Texts vehicles;  // Empty where it is not known.
  // The seconds from a row's start until it entered each of its edges, or none if they are not known.
  Jagged<float> entry_times;
  std::vector<Extent> extents;
  std::vector<Index> trip_numbers;  // From 0. The pieces of a trip share one.

  std::size_t size() const { return edges.size(); }
  std::string_view id(std::size_t row) const { return text_at(ids, row); }
  std::string_view vehicle(std::size_t row) const { return text_at(vehicles, row); }
  // Whether the row is a further piece of the trip before it.
  bool continues(std::size_t row) const { return row > 0 && trip_numbers[row] == trip_numbers[row - 1]; }
  // Whether its first edge is where a trip set out, and whether its last is where one was bound.
  bool has_origin(std::size_t row) const { return !continues(row) && !extents[row].starts_late; }
  bool has_destination(std::size_t row) const {
    return !(row + 1 < size() && continues(row + 1)) && !extents[row].cut_short;
  }

  // With the id and the vehicle of the last row, it is a further piece. Each vehicle may number its own
  // trips.
  void add(std::string_view id, std::span<const Index> route, double start_time = kNoTime,
           std::string_view vehicle = "", std::span<const float> entries = {}, const Extent& extent = {});

  // These rows with all their columns. Trips that come to lie side by side stay apart, whatever their ids.
  Trips select(std::span<const Index> rows) const;
};

// The column of files that holds Trips::entry_times.
constexpr const char* kEntryColumn = "entry_s";

// Turns the times at which a route entered its edges into seconds after the first: to a tenth, as files have
// them, and never falling. There are none unless all are known.
std::vector<float> entry_times_of(std::span<const double> times);

// A further column to write, with a value for each row. A number that is not finite is left empty.
struct TripColumn {
  enum class Type : std::uint8_t { kNumber, kInteger, kBoolean };  // What its numbers stand for.

  std::string name;
  std::variant<std::vector<double>, Texts, Jagged<float>> values;  // The last is for lists of seconds.
  Type type = Type::kNumber;

  // Text, a number, an integer, a bool, a list, or null if it is not finite.
  Json at(std::size_t row) const;
};

// Appends a vehicle_id column if any of the trips has a vehicle.
void add_vehicle_column(const Trips& trips, std::vector<TripColumn>& columns);

// Writes trip_id, start_time if any is known, edges, the columns, and the network's fingerprint as `map`.
// The file is GeoJSON if its name ends in .geojson or .json, and otherwise CSV. If there are `lines`, they
// are the rows' geometry in place of the whole edges.
void write_trips(const std::string& path, const Network& network, const Trips& trips,
                 const std::vector<TripColumn>& columns = {}, const Jagged<LonLat>& lines = {});

// One row as a GeoJSON feature, with the same fields as properties. Its geometry is null if there is none.
Json trip_feature(const Network& network, const Trips& trips, const std::vector<TripColumn>& columns,
                  std::size_t row, const Jagged<LonLat>& lines = {});

// A time to the millisecond, or "" for kNoTime.
std::string format_seconds(double time);

}  // namespace onward
