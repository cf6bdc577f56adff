#pragma once

#include <vector>

#include "onward/geo/geo.h"

// Lines in few bytes or few points.
namespace onward {

// Google's encoded polyline format, with so many decimal places: 5 in the original.
std::string encode_polyline(std::span<const LonLat> line, int digits);
// Nothing if the text is not in that format.
std::optional<std::vector<LonLat>> decode_polyline(std::string_view text, int digits);

double distance_to_segment(Offset point, Offset from, Offset to);

// Some of the points, with both ends, so that no other is further than `metres` from their line.
std::vector<LonLat> simplify(std::span<const LonLat> line, double metres);

}  // namespace onward
