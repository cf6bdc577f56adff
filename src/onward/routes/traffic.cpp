#include "onward/routes/traffic.h"

#include <cmath>
#include <numeric>

#include "onward/base/parallel.h"

namespace onward::routes {
namespace {

// No turn is free, so that each step of a cheapest path comes nearer.
constexpr float kLeastCost = 0.01f;
// Added to each turn's count.
constexpr float kUnseenTurn = 0.3f, kUnseenUTurn = 0.03f;
// Without this, habit would follow a busy road any distance.
constexpr float kHabitPerLength = 0.3f;

}  // namespace

std::vector<std::uint32_t> count_turns(const Network& network, const Jagged<Index>& trips) {
  std::vector<std::uint32_t> counts(network.turn_count());
  for (std::size_t row = 0; row < trips.size(); ++row) {
    const Route trip = trips[row];
    for (std::size_t i = 1; i < trip.size(); ++i) ++counts[network.find_turn(trip[i - 1], trip[i]).value()];
  }
  return counts;
}

Traffic::Traffic(const Network& network, std::vector<std::uint32_t> counts)
    : network_(&network), counts_(std::move(counts)), departures_(network.edge_count()) {
  const std::vector<float>& lengths = network.data().lengths;
  const double total = std::accumulate(lengths.begin(), lengths.end(), 0.0);
  mean_length_ = total > 0 ? total / lengths.size() : 1;
  for (std::vector<float>& costs : costs_) costs.resize(network.turn_count());
  parallel_for(network.edge_count(), kEdgeGrain, [&](Part part) {
    for (Index edge = part.begin; edge < part.end; ++edge) price_turns_from(edge);
  });
}

void Traffic::add(Route trip, int times) {
  for (std::size_t i = 1; i < trip.size(); ++i) {
    counts_[network_->find_turn(trip[i - 1], trip[i]).value()] += times;
    price_turns_from(trip[i - 1]);
  }
}

void Traffic::price_turns_from(Index edge) {
  const Jagged<Index>& successors = network_->successors();
  const std::size_t first = successors.offsets[edge], end = successors.offsets[edge + 1];
  departures_[edge] = std::accumulate(counts_.data() + first, counts_.data() + end, 0U);
  const auto weight = [&](std::size_t turn) {
    return counts_[turn] + (network_->u_turns()[turn] != 0 ? kUnseenUTurn : kUnseenTurn);
  };
  float total = 0;
  for (std::size_t turn = first; turn < end; ++turn) total += weight(turn);
  for (std::size_t turn = first; turn < end; ++turn) {
    const float length = network_->length(successors.values[turn]) / mean_length_;
    costs_[kLength][turn] = kLeastCost + length;
    costs_[kHabit][turn] = kLeastCost + std::log(total / weight(turn)) + kHabitPerLength * length;
  }
}

}  // namespace onward::routes
