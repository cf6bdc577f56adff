#pragma once

#include <string>

#include "onward/network/network.h"

namespace onward::report {

// How many corrections of each kind a network has, and how many trouble spots.
Json count_corrections(const Network& network);

// A GeoJSON FeatureCollection: a line for each correction, in the direction of driving, and a point for each
// trouble spot. Each has its "kind", "trips" and "vehicles". Those with the most trips come first.
Json corrections_of(const Network& network);
void write_corrections(const std::string& path, const Network& network);

}  // namespace onward::report
