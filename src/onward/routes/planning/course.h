#pragma once

#include "onward/routes/planning/planner.h"
#include "onward/routes/planning/usual_ways.h"

namespace onward::routes {

// Chooses the roads that two or more places mean, all together, and gives the usual way through them as the
// one route. Its lengths and durations are not set.
Plans set_course(const Model& model, std::span<const Place> places, const Closures& closures,
                 UsualWays& ways);

// The same, but the middle of a far leg is only about the cheapest. An exact search must try all the ways
// that cost nearly as much, which in a grid of streets cover the map. The ways must be by habit.
Plans set_rough_course(const Model& model, std::span<const Place> places, const Closures& closures,
                       UsualWays& ways);

}  // namespace onward::routes
