#include "onward/geo/polyline.h"

#include <algorithm>
#include <cstdint>

namespace onward {
namespace {

// A number is written five bits a letter, the lowest first. The sixth bit says that more follow.
constexpr int kGroupBits = 5, kMoreFollow = 1 << kGroupBits, kFirstLetter = 63, kLongestNumber = 7;

void put_difference(std::int64_t value, std::string& text) {
  std::uint64_t bits = value < 0 ? -2 * value - 1 : 2 * value;
  for (; bits >= kMoreFollow; bits >>= kGroupBits)
    text += static_cast<char>(kFirstLetter + kMoreFollow + bits % kMoreFollow);
  text += static_cast<char>(kFirstLetter + bits);
}

std::optional<std::int64_t> take_difference(std::string_view& text) {
  std::int64_t bits = 0;
  for (int place = 0; place < kLongestNumber && !text.empty(); ++place) {
    const std::int64_t group = text.front() - kFirstLetter;
    text.remove_prefix(1);
    if (group < 0 || group >= 2 * kMoreFollow) break;
    bits |= (group % kMoreFollow) << (kGroupBits * place);
    if (group < kMoreFollow) return bits % 2 == 1 ? -(bits + 1) / 2 : bits / 2;
  }
  return std::nullopt;
}

}  // namespace

std::string encode_polyline(std::span<const LonLat> line, int digits) {
  const double scale = std::pow(10, digits);
  std::string text;
  std::int64_t last_lat = 0, last_lon = 0;
  for (const LonLat place : line) {
    const std::int64_t lat = std::llround(place.lat * scale), lon = std::llround(place.lon * scale);
    put_difference(lat - last_lat, text);
    put_difference(lon - last_lon, text);
    last_lat = lat;
    last_lon = lon;
  }
  return text;
}

std::optional<std::vector<LonLat>> decode_polyline(std::string_view text, int digits) {
  const double scale = std::pow(10, digits);
  std::vector<LonLat> line;
  std::int64_t lat = 0, lon = 0;
  while (!text.empty()) {
    const auto north = take_difference(text), east = take_difference(text);
    if (!north || !east) return std::nullopt;
    lat += *north;
    lon += *east;
    line.push_back({lon / scale, lat / scale});
  }
  return line;
}

double distance_to_segment(Offset point, Offset from, Offset to) {
  const Offset way = to - from, at = point - from;
  const double squared = way.x * way.x + way.y * way.y;
  const double share = squared > 0 ? std::clamp((at.x * way.x + at.y * way.y) / squared, 0.0, 1.0) : 0;
  return (at - Offset{share * way.x, share * way.y}).length();
}

// The algorithm of Douglas and Peucker.
std::vector<LonLat> simplify(std::span<const LonLat> line, double metres) {
  if (line.size() < 3) return {line.begin(), line.end()};
  std::vector<LonLat> kept{line.front()};
  std::vector<std::size_t> ends{line.size() - 1};
  for (std::size_t first = 0; !ends.empty();) {
    const LocalPlane plane(line[first]);
    std::size_t furthest = first;
    double most = metres;
    for (std::size_t i = first + 1; i < ends.back(); ++i) {
      if (const double away = distance_to_segment(plane(line[i]), {}, plane(line[ends.back()]));
          away > most) {
        most = away;
        furthest = i;
      }
    }
    if (furthest != first) {
      ends.push_back(furthest);
    } else {
      first = ends.back();
      ends.pop_back();
      kept.push_back(line[first]);
    }
  }
  return kept;
}

}  // namespace onward
