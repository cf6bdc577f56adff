#pragma once

#include "onward/routes/planning/planner.h"

namespace onward::routes {

// The F1 of two routes as sets of edges, weighted by length.
double route_f1(const Network& network, Route planned, Route driven);

// Whole trips to measure a model on. It points into what it was made from.
//
// A matched trip is planned from its first edge to its last, and judged by its edges. Raw GPS is planned from
// its first fix to its last and judged by its fixes, matched or not, so a worse map cannot score better.
class TestTrips {
 public:
  // Each row is a whole trip.
  TestTrips(const Jagged<Index>& trips);
  TestTrips(const Trips& trips);
  TestTrips(const TripInput& input);

  const Jagged<Index>& pieces() const { return *pieces_; }
  std::size_t size() const { return rows_.size(); }

  // For each trip whose destination is known, that edge, and what it had last driven without a break when so
  // many percent of its edges were behind it.
  std::vector<Index> destinations() const;
  Jagged<Index> beginnings(std::size_t percent) const;

  bool has_traces() const { return !traces_.empty(); }
  // What is to be planned.
  std::vector<Journey> journeys() const;
  // Of a route for each of those, which may have no edges: route_f1 and arrived, and for raw GPS also
  // fixes_on_route and length_error.
  Json route_figures(const Network& network, std::span<const Leg> routes) const;

 private:
  struct Rows {
    std::size_t first, end;
    bool has_destination = true;
  };
  Route edges_of(Rows rows) const;

  const Jagged<Index>* pieces_;
  std::vector<Rows> rows_;
  std::vector<Rows> by_edges_;  // The trips that came with no fixes.
  std::vector<std::span<const Fix>> traces_;
};

}  // namespace onward::routes
