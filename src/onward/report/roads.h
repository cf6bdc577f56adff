#pragma once

#include "onward/routes/model/model.h"

// What a page needs to draw a model's network.
namespace onward::report {

inline constexpr std::size_t kMostRoads = 20'000;

struct Bounds {
  LonLat south_west{-180, -90}, north_east{180, 90};
};

// {"id", "name", "trips", "line": [[lon, lat], ...]}. The line is empty without geometry.
Json describe_road(const routes::TurnCounts& turn_counts, Index edge);

// {"roads": [...], "complete"}. Of more roads than a browser draws smoothly, the busiest. Needs geometry.
Json roads_within(const routes::TurnCounts& turn_counts, Bounds bounds);

// {"roads": [...], "junctions": [...]}. A junction is the road that leads to it, with how many of the trips'
// "turns" were made there, and how many of those the model "missed". The most missed come first.
Json error_map(const routes::Model& model, const Jagged<Index>& trips);

}  // namespace onward::report
