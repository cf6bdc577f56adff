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

Json edge_ids(const Network& network, Route route);

}  // namespace onward::routes
