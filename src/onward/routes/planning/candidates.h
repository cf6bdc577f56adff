#pragma once

#include "onward/routes/model/model.h"
#include "onward/routes/planning/places.h"

namespace onward::routes {

// A road that a place may mean. The less likely, the more it costs, in units of the habit metric.
struct Candidate {
  Snap snap;
  float cost;
};
using Candidates = std::vector<Candidate>;

// How many metres beyond a place's nearest road the others may lie. Each is tried if no route joins the roads
// within the one before.
inline constexpr std::array<double, 3> kSlacks{60, 250, kFurthestRoad};

// Weighs the roads near a place by their distance, and by how often the fleet's trips start, pass or end
// there. Cheapest first. There are none if no open road suits the place.
Candidates candidates_for(const Model& model, const Place& place, Role role, double slack,
                          const Closures& closures);

}  // namespace onward::routes
