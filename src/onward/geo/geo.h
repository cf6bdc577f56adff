#pragma once

#include <cmath>
#include <numbers>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "onward/base/jagged.h"

namespace onward {

// WGS 84 degrees.
struct LonLat {
  double lon = 0, lat = 0;
  bool operator==(const LonLat&) const = default;
};

constexpr double kRadiansPerDegree = std::numbers::pi / 180;
constexpr double kMetresPerDegree = 6'371'009 * kRadiansPerDegree;

// Metres east and north.
struct Offset {
  double x = 0, y = 0;
  double length() const { return std::sqrt(x * x + y * y); }
  Offset operator-(Offset other) const { return {x - other.x, y - other.y}; }
};

// A flat map in metres around one place. In mid-latitudes it errs by under 0.2% within 20 km.
class LocalPlane {
 public:
  explicit LocalPlane(LonLat origin)
      : origin_(origin), metres_per_lon_(kMetresPerDegree * std::cos(origin.lat * kRadiansPerDegree)) {}

  Offset operator()(LonLat place) const {
    return {(place.lon - origin_.lon) * metres_per_lon_, (place.lat - origin_.lat) * kMetresPerDegree};
  }
  double metres_per_lon() const { return metres_per_lon_; }

 private:
  LonLat origin_;
  double metres_per_lon_;
};

// Metres along the great circle.
double distance(LonLat a, LonLat b);
double line_length(std::span<const LonLat> line);

// The place that share of the way from one to another.
inline LonLat towards(LonLat from, LonLat to, double share) {
  return {from.lon + share * (to.lon - from.lon), from.lat + share * (to.lat - from.lat)};
}

// Radians clockwise from north, from -pi to pi.
double bearing(LonLat from, LonLat to);

// From one bearing to another, in radians from -pi to pi. A right turn is positive.
inline double angle_between(double from, double to) {
  return std::remainder(to - from, 2 * std::numbers::pi);
}

inline bool in_degrees(LonLat place) { return std::abs(place.lon) <= 180 && std::abs(place.lat) <= 90; }

// Says why a place that is not in_degrees() cannot be used, and the remedy.
std::string why_not_degrees(LonLat place);

// A line may also have just one point, or none.
enum class Geometry : std::uint8_t { kPoint, kLine };

// Replaces `lines` by those of a point, line or multi-line in WKT or hexadecimal WKB, or of coordinates such
// as
// [[lon, lat], ...] or [(lon, lat), ...]. Heights are dropped. Returns nothing for any other text.
std::optional<Geometry> parse_lines(std::string_view text, Jagged<LonLat>& lines);

std::string to_wkt(std::span<const LonLat> line);

}  // namespace onward
