#include "onward/geo/geo.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>

#include "onward/geo/wkb.h"

namespace onward {
namespace {

// Both notations are brackets around lists of numbers. WKT ends a point with a comma, JSON with a bracket.
class LineScanner {
 public:
  LineScanner(bool json, Jagged<LonLat>& lines) : json_(json), lines_(lines) {}

  bool scan(std::string_view text) {
    const char* const end = text.data() + text.size();
    for (const char* at = text.data(); at != end;) {
      if (std::string_view("()[], \t\r\n").find(*at) != std::string_view::npos) {
        if (!mark(*at++)) return false;
        continue;
      }
      double number = 0;
      const auto [next, error] = std::from_chars(at, end, number);
      if (error != std::errc() || !std::isfinite(number) || numbers_ == 4) return false;
      if (numbers_ < 2) (numbers_ == 0 ? point_.lon : point_.lat) = number;
      ++numbers_;
      at = next;
    }
    end_line();
    return depth_ == 0 && numbers_ == 0;
  }

 private:
  bool mark(char c) {
    const bool closes = c == ')' || c == ']';
    depth_ += static_cast<int>(c == '(' || c == '[') - static_cast<int>(closes);
    if (!closes && (json_ || c != ',')) return true;
    if (numbers_ == 1) return false;
    if (numbers_ > 1) lines_.values.push_back(point_);
    if (closes && (!json_ || numbers_ == 0)) end_line();
    numbers_ = 0;
    return depth_ >= 0;
  }

  void end_line() {
    if (lines_.values.size() > lines_.offsets.back()) lines_.end_row();
  }

  bool json_;
  Jagged<LonLat>& lines_;
  LonLat point_;
  int numbers_ = 0, depth_ = 0;
};

}  // namespace

double distance(LonLat a, LonLat b) {
  const double north = std::sin((b.lat - a.lat) * kRadiansPerDegree / 2);
  const double east = std::sin((b.lon - a.lon) * kRadiansPerDegree / 2);
  const double narrowing = std::cos(a.lat * kRadiansPerDegree) * std::cos(b.lat * kRadiansPerDegree);
  const double half_chord = std::sqrt(north * north + narrowing * east * east);
  return 2 * std::asin(std::min(half_chord, 1.0)) * kMetresPerDegree / kRadiansPerDegree;
}

double line_length(std::span<const LonLat> line) {
  double length = 0;
  for (std::size_t i = 1; i < line.size(); ++i) length += distance(line[i - 1], line[i]);
  return length;
}

double bearing(LonLat from, LonLat to) {
  const Offset offset = LocalPlane(from)(to);
  return std::atan2(offset.x, offset.y);
}

std::string why_not_degrees(LonLat place) {
  return fmt::format("longitude {}, latitude {} is not a place in degrees; {}", place.lon, place.lat,
                     in_degrees({place.lat, place.lon})
                         ? "latitude and longitude look swapped"
                         : "if these are projected metres, convert them to WGS 84 (EPSG:4326)");
}

std::optional<Geometry> parse_lines(std::string_view text, Jagged<LonLat>& lines) {
  lines.clear();
  if (text.starts_with('0') || text.starts_with("\\x")) return parse_hex_wkb(text, lines);
  const std::size_t body = std::min(text.find_first_of("(["), text.size());
  std::string kind;
  for (const unsigned char c : text.substr(0, body)) {
    kind += static_cast<char>(std::toupper(c));
    if (c == ';' || std::isspace(static_cast<unsigned char>(kind.front())) != 0) kind.clear();  // SRID=4326;
  }
  const bool wkt =
      kind.starts_with("POINT") || kind.starts_with("LINESTRING") || kind.starts_with("MULTILINESTRING");
  if (!(wkt || kind.empty()) || !LineScanner(!wkt, lines).scan(text.substr(body))) return std::nullopt;
  const bool bare_pair = lines.values.size() == 1 && text.find_first_of("([", body + 1) == text.npos;
  return (wkt ? kind.starts_with("POINT") : bare_pair) ? Geometry::kPoint : Geometry::kLine;
}

std::string to_wkt(std::span<const LonLat> line) {
  std::string text = "LINESTRING (";
  for (const LonLat& point : line) {
    text += fmt::format("{}{} {}", &point == line.data() ? "" : ", ", point.lon, point.lat);
  }
  return text + ")";
}

}  // namespace onward
