#include "onward/network/costing.h"

#include <cmath>
#include <numeric>

namespace onward {
namespace {

// No turn is free, so that each step of a cheapest path comes nearer.
constexpr float kLeastCost = 0.01f;

}  // namespace

Costing::Costing(const Network& network, const Profile& profile) : network_(&network), profile_(profile) {
  const std::vector<float>& lengths = network.data().lengths;
  const double total = std::accumulate(lengths.data(), lengths.data() + network.map_edge_count(), 0.0);
  mean_length_ = total > 0 ? total / network.map_edge_count() : 1;
}

float Costing::cost_per_metre(Index edge) const {
  if (network_->highway(edge).empty()) return 1;
  return profile_.cost_per_metre[static_cast<int>(network_->road_class(edge))];
}

float Costing::turn_cost(Index from, Index to) const {
  const std::optional<Index> turn = network_->find_turn(from, to);
  const bool u_turn = turn ? network_->u_turns()[*turn] != 0 : network_->is_u_turn(from, to);
  const float right_angles = network_->turn_angle(from, to) / (std::numbers::pi / 2);
  const float cost = u_turn ? profile_.u_turn_cost : profile_.right_angle_cost * right_angles * right_angles;
  return cost + (turn ? 0 : profile_.forbidden_turn_cost);
}

void Costing::price_turns_from(Index edge, std::span<const std::uint32_t> counts, std::span<float> by_length,
                               std::span<float> by_habit) const {
  const Jagged<Index>& successors = network_->successors();
  const std::size_t first = successors.offsets[edge], end = successors.offsets[edge + 1];
  const auto weight = [&](std::size_t turn) {
    return counts[turn] + (network_->u_turns()[turn] != 0 ? profile_.unseen_u_turn : profile_.unseen_turn);
  };
  float total = 0;
  for (std::size_t turn = first; turn < end; ++turn) total += weight(turn);
  for (std::size_t turn = first; turn < end; ++turn) {
    const float length = network_->length(successors.values[turn]) / mean_length_;
    by_length[turn] = kLeastCost + length;
    by_habit[turn] = kLeastCost + std::log(total / weight(turn)) + profile_.habit_per_length * length;
  }
}

}  // namespace onward
