#pragma once

#include "onward/routes/audit/audit.h"
#include "onward/routes/queries/tables.h"

// Audits as tables and as JSON. docs/routes.md explains the columns.
namespace onward::routes {

struct Scores {
  RouteTable trips;    // A row for each whole trip.
  RouteTable detours;  // Each flagged stretch as a route.
  // Totals, the vehicle with the most metres in excess on flagged trips first.
  std::vector<TripColumn> vehicles;
  std::string why_no_flags = {};  // If the model has no threshold.

  Json summary() const;
};

Scores score_trips(const Model& model, const TripInput& input);
Scores score_trips(const Model& model, const Trips& trips);

// {"trips": [...], "vehicles": [...]}. A trip has its row's columns, but lists its stops and detours, and has
// the expected_edges.
Json describe_scores(const Model& model, const TripInput& input);

}  // namespace onward::routes
