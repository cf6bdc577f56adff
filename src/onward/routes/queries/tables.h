#pragma once

#include "onward/routes/planning/itinerary.h"
#include "onward/routes/queries/plan.h"

// The queries that answer with many routes.
namespace onward::routes {

// Routes with a value in each column, as write_trips() takes them.
struct RouteTable {
  Trips trips;
  std::vector<TripColumn> columns;
  std::vector<Itinerary> itineraries{};  // Only in a table of plans. A row with no route has no legs.

  // An object for each row: trip_id, edges as a list, and the columns.
  Json rows(const Network& network) const;
  // GeoJSON has an itinerary from its start to its end, and any other route with its edges whole.
  void write(const std::string& path, const Network& network) const;
  double total(std::string_view column) const;
};

// Routes drawn at random, whose ids count from 1. Columns: rank, probability, log_probability, length_m,
// fallback.
RouteTable sample_trips(const Model& model, std::span<const Ends> pairs, std::uint64_t seed);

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
