#include "onward/routes/guidance/turn_counts.h"

#include <numeric>

#include "onward/base/parallel.h"

namespace onward::routes {

std::vector<std::uint32_t> count_turns(const Network& network, const Jagged<Index>& trips) {
  std::vector<std::uint32_t> counts(network.turn_count());
  for (std::size_t row = 0; row < trips.size(); ++row) {
    const Route trip = trips[row];
    for (std::size_t i = 1; i < trip.size(); ++i) ++counts[network.find_turn(trip[i - 1], trip[i]).value()];
  }
  return counts;
}

TurnCounts::TurnCounts(const Network& network, std::vector<std::uint32_t> counts)
    : network_(&network),
      costing_(&network.derived<Costing>()),
      counts_(std::move(counts)),
      departures_(network.edge_count()) {
  for (std::vector<float>& costs : costs_) costs.resize(network.turn_count());
  parallel_for(network.edge_count(), kEdgeGrain, [&](Part part) {
    for (Index edge = part.begin; edge < part.end; ++edge) price_turns_from(edge);
  });
}

void TurnCounts::add(Route trip, int times) {
  landmarks_ = {};
  for (std::size_t i = 1; i < trip.size(); ++i) {
    counts_[network_->find_turn(trip[i - 1], trip[i]).value()] += times;
    price_turns_from(trip[i - 1]);
  }
}

void TurnCounts::find_landmarks() {
  parallel_tasks(kMetricCount, [&](std::size_t metric) {
    landmarks_[metric] = routes::find_landmarks(*network_, costs_[metric]);
  });
}

void TurnCounts::price_turns_from(Index edge) {
  const Jagged<Index>& successors = network_->successors();
  const std::size_t first = successors.offsets[edge], end = successors.offsets[edge + 1];
  departures_[edge] = std::accumulate(counts_.data() + first, counts_.data() + end, 0U);
  costing_->price_turns_from(edge, counts_, costs_[kLength], costs_[kHabit]);
}

}  // namespace onward::routes
