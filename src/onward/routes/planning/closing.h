#pragma once

#include <string>

#include "onward/routes/guidance/closures.h"

namespace onward::routes {

// Closes both directions of these OpenStreetMap ways. Throws an InputError for one that the network lacks.
void close_ways(const Network& network, std::span<const std::string> way_ids, Closures& closures);

// The rings of a polygon, which need not repeat their first point. A ring within another is a hole.
using Polygon = Jagged<LonLat>;

// Reads WKT, GeoJSON of any depth, or a bare [[lon, lat], ...]. Throws an InputError if that gives no
// polygon.
std::vector<Polygon> parse_polygons(std::string_view text);

// Closes every edge that lies in the polygon, even in part. Returns whether there is one. The network must
// have geometry.
bool close_area(const Network& network, const Polygon& polygon, Closures& closures);

}  // namespace onward::routes
