#pragma once

#include <string_view>

#include "onward/geo/geo.h"

namespace onward {

// Appends the lines of a point, line string or multi-line string in hexadecimal well-known binary, as ISO or
// PostGIS extends it. Returns nothing for any other text.
std::optional<Geometry> parse_hex_wkb(std::string_view text, Jagged<LonLat>& lines);

}  // namespace onward
