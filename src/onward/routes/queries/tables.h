#pragma once

#include "onward/routes/queries/plan.h"

// The queries that answer with many routes.
namespace onward::routes {

// Routes with a value in each column, as write_trips() takes them.
struct RouteTable {
  Trips trips;
  std::vector<TripColumn> columns;

  // An object for each row: trip_id, edges as a list, and the columns.
  Json rows(const Network& network) const;
  double total(std::string_view column) const;
};

// Up to k rows for each trip, from its first edge to its last. A trip with no route gets one row with no
// edges. Columns: rank, probability, log_probability, length_m, fallback, and the reason for having no route.
RouteTable plan_trips(const Model& model, const Trips& trips, std::size_t k);
// The same but for the reason, for routes drawn at random. Their ids count from 1.
RouteTable sample_trips(const Model& model, std::span<const Ends> pairs, std::uint64_t seed);
// Of either: routes, unreachable, unknown_ends, fallbacks.
Json summarise_plans(const RouteTable& plans);

struct Scores {
  // Columns: length_m, nll, detour_score, threshold, flagged, extra_m, detours. Both tables end with
  // vehicle_id if it is known.
  RouteTable trips;
  // Each flagged detour as a route. Columns: leaves, rejoins, extra_m, detour_score.
  RouteTable detours;
  std::string why_no_flags = {};  // If the model has no threshold.

  Json summary() const;
};

Scores score_trips(const Model& model, const Trips& trips);

Json edge_ids(const Network& network, Route route);

}  // namespace onward::routes
