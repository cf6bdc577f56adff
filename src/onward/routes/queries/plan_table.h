#pragma once

#include "onward/routes/planning/journey_reader.h"
#include "onward/routes/planning/matrix.h"
#include "onward/routes/queries/tables.h"

// Plans and matrices as tables and as JSON.
namespace onward::routes {

// Up to k rows for each journey. One with no route gets a row with no edges, and the reason in the last
// column. docs/routes.md lists the others.
RouteTable plan_table(const Model& model, const Journeys& journeys, std::vector<Plans> plans);
// The same, once it has planned those that have no fault.
RouteTable plan_trips(const Model& model, const Journeys& journeys, const PlanOptions& options);
// From each trip's first edge to its last.
RouteTable plan_trips(const Model& model, const Trips& trips, std::size_t k);

// Of plans or samples: routes, unreachable, unknown_ends, fallbacks, and whichever of with_corrections and
// no_times apply.
Json summarise_plans(const Model& model, const RouteTable& plans);

// The edges, length_m, durations, uses_corrections, places, legs, streets and geometry.
Json describe(const Model& model, const Itinerary& route);
// A list of rows for each of durations_s and lengths_m, and the road at each place.
Json describe(const Model& model, const TravelMatrix& matrix);

// A matrix between the places of two tables. Its seconds are NaN if the model has learned no times.
struct MatrixTable {
  NamedPlaces from, to;
  TravelMatrix matrix;

  // As from_id, to_id, duration_s and length_m.
  void write(const std::string& path) const;
  Json summary() const;
  std::vector<std::string> notes() const;
};

}  // namespace onward::routes
