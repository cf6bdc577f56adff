#include "onward/routes/planning/candidates.h"

namespace onward::routes {
namespace {

// How many training trips started and ended on each edge.
struct EndCounts {
  explicit EndCounts(const Model& model)
      : starts(model.network->edge_count()), ends(model.network->edge_count()) {
    for (std::size_t row = 0; row < model.demand.size(); ++row) {
      ++starts[model.demand[row].front()];
      ++ends[model.demand[row].back()];
    }
  }

  std::vector<std::uint32_t> starts, ends;
};

// Minus the log of a likelihood, over the weight that the habit cost of a route has beside it.
float unlikeliness(const Model& model, const Snap& snap, Role role) {
  constexpr float kFixError = 10, kWalk = 30;  // Metres.
  constexpr float kPerPassing = 0.03f, kUnused = 0.2f, kUseWeight = 0.5f, kRouteWeight = 0.35f;
  const EndCounts& counts = model.derived<EndCounts>();
  const float here = role == Role::kStart ? counts.starts[snap.edge]
                     : role == Role::kEnd ? counts.ends[snap.edge]
                                          : 0;
  const float per_100_m = 100 * here / std::max(model.network->length(snap.edge), 40.0f);
  const float use = per_100_m + kPerPassing * model.turn_counts.departures(snap.edge) + kUnused;
  const float errors = snap.distance / kFixError;
  return (std::log(1 + errors * errors) + snap.distance / kWalk - kUseWeight * std::log(use)) / kRouteWeight;
}

}  // namespace

Candidates candidates_for(const Model& model, const Place& place, Role role, double slack,
                          const Closures& closures) {
  const Network& network = *model.network;
  if (place.edge != kNoEdge) {
    if (closures.closed(place.edge)) return {};
    const float length = network.length(place.edge), whole = role == Role::kStart ? 0 : length;
    return {{snap_at(network, place.edge,
                     std::isnan(place.offset) ? whole : std::clamp(place.offset, 0.0f, length)),
             0}};
  }
  Candidates candidates;
  for (const Snap& snap : roads_near(network, place, slack, closures))
    candidates.push_back({snap, unlikeliness(model, snap, role)});
  std::ranges::stable_sort(candidates, {}, &Candidate::cost);
  return candidates;
}

}  // namespace onward::routes
