#include "onward/routes/guidance/cost_to_go.h"

#include <cmath>

#include "onward/base/jobs.h"

namespace onward::routes {
namespace {

// Turns that are worse than this look alike, which lets a search stop early.
constexpr float kLargestRegret = 6;

std::uint8_t byte_of(float value) { return static_cast<std::uint8_t>(std::min(value, 255.0f)); }

// Rounds up, so that only the best turns get 0, but not for a rounding error.
std::uint8_t regret_byte(float regret) { return byte_of(0.9f + 56 * std::log(1 + 8 * regret)); }

// Rows of trips that share a destination. Groups are small, so that each leaves the turn counts much as they
// are.
Jagged<Index> group_by_destination(const Jagged<Index>& trips) {
  const auto destination_of = [&](Index row) { return trips[row].back(); };
  const std::size_t largest = 1 + trips.size() / 1000;
  Jagged<Index> groups;
  groups.values = by_destination(trips.size(), destination_of);
  for (std::size_t end = 1; end <= trips.size(); ++end) {
    if (end == trips.size() || end - groups.offsets.back() == largest ||
        destination_of(groups.values[end]) != destination_of(groups.values[end - 1]))
      groups.offsets.push_back(end);
  }
  return groups;
}

Jagged<PackedCost> room_for_guidance(const Network& network, const Jagged<Index>& trips) {
  Jagged<PackedCost> guidance;
  for (std::size_t row = 0; row < trips.size(); ++row)
    guidance.offsets.push_back(guidance.offsets.back() + guidance_size(network, steps_of(trips[row])));
  guidance.values.resize(guidance.offsets.back());
  return guidance;
}

}  // namespace

std::size_t guidance_size(const Network& network, Route steps) {
  std::size_t count = 0;
  for (const Index edge : steps) count += kCostsBeforeTurns + network.successors()[edge].size();
  return count;
}

CostToGo::CostToGo(const TurnCounts& turn_counts, const Closures& closures)
    : network_(&turn_counts.network()),
      remaining_{BackwardDijkstra(turn_counts, kLength, closures),
                 BackwardDijkstra(turn_counts, kHabit, closures)} {}

void CostToGo::aim(Index destination, Route origins) {
  for (BackwardDijkstra& remaining : remaining_) remaining.aim(destination, origins);
}

PackedCost CostToGo::regrets(Turn turn, Index number) {
  return {regret_byte(remaining_[kLength].regret(turn, number, kLargestRegret)),
          regret_byte(remaining_[kHabit].regret(turn, number, kLargestRegret))};
}

void CostToGo::add_guidance(Index previous, Index edge, std::vector<PackedCost>& guidance) {
  const auto to_go = [&](Metric metric) { return byte_of(40 * std::log(1 + remaining_[metric].from(edge))); };
  guidance.push_back({to_go(kLength), to_go(kHabit)});
  guidance.push_back(previous == kNoEdge
                         ? PackedCost{}
                         : regrets({previous, edge}, network_->find_turn(previous, edge).value()));
  Index turn = network_->successors().offsets[edge];
  for (const Index next : network_->successors()[edge]) guidance.push_back(regrets({edge, next}, turn++));
}

void CostToGo::add_guidance(Route steps, std::vector<PackedCost>& guidance) {
  for (std::size_t i = 0; i < steps.size(); ++i)
    add_guidance(i == 0 ? kNoEdge : steps[i - 1], steps[i], guidance);
}

std::vector<Index> by_destination(std::size_t count, const std::function<Index(Index)>& destination_of) {
  std::vector<std::uint64_t> keys(count);
  for (Index row = 0; row < count; ++row) keys[row] = std::uint64_t{destination_of(row)} << 32 | row;
  std::ranges::sort(keys);
  return {keys.begin(), keys.end()};
}

Jagged<PackedCost> guidance_for(const TurnCounts& turn_counts, const Jagged<Index>& trips, Counted counted) {
  const Jagged<Index> groups = group_by_destination(trips);
  Jagged<PackedCost> guidance = room_for_guidance(turn_counts.network(), trips);
  share_out(groups.size(), [&](Jobs& jobs) {
    std::optional<TurnCounts> others;
    CostToGo cost_to_go(counted == Counted::kYes ? others.emplace(turn_counts) : turn_counts);
    std::vector<PackedCost> found;
    std::vector<Index> origins;
    while (const auto group = jobs.next()) {
      const auto count = [&](int times) {
        if (!others) return;
        for (const Index row : groups[*group]) others->add(trips[row], times);
      };
      count(-1);
      origins.clear();
      for (const Index row : groups[*group]) origins.push_back(trips[row].front());
      cost_to_go.aim(trips[groups[*group].front()].back(), origins);
      for (const Index row : groups[*group]) {
        found.clear();
        cost_to_go.add_guidance(steps_of(trips[row]), found);
        std::ranges::copy(found, guidance[row].begin());
      }
      count(1);
    }
  });
  return guidance;
}

}  // namespace onward::routes
