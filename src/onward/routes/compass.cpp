#include "onward/routes/compass.h"

#include <cmath>

#include "onward/network/workers.h"

namespace onward::routes {
namespace {

// Turns that are worse than this look alike, which lets a search stop early.
constexpr float kLargestRegret = 6;

std::uint8_t byte_of(float value) { return static_cast<std::uint8_t>(std::min(value, 255.0f)); }

// Rounds up, so that only the best turns get 0, but not for a rounding error.
std::uint8_t regret_byte(float regret) { return byte_of(0.9f + 56 * std::log(1 + 8 * regret)); }

// Rows of trips that share a destination. Groups are small, so that each leaves the traffic much as it is.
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

Jagged<Hint> room_for_hints(const Network& network, const Jagged<Index>& trips) {
  Jagged<Hint> hints;
  for (std::size_t row = 0; row < trips.size(); ++row)
    hints.offsets.push_back(hints.offsets.back() + hint_count(network, steps_of(trips[row])));
  hints.values.resize(hints.offsets.back());
  return hints;
}

}  // namespace

std::size_t hint_count(const Network& network, Route steps) {
  std::size_t count = 0;
  for (const Index edge : steps) count += kHintsBeforeTurns + network.successors()[edge].size();
  return count;
}

Compass::Compass(const Traffic& traffic)
    : network_(&traffic.network()),
      remaining_{Remaining(*network_, traffic.costs(kLength)), Remaining(*network_, traffic.costs(kHabit))} {}

void Compass::aim(Index destination) {
  for (Remaining& remaining : remaining_) remaining.aim(destination);
}

Hint Compass::regrets(Turn turn, Index number) {
  return {regret_byte(remaining_[kLength].regret(turn, number, kLargestRegret)),
          regret_byte(remaining_[kHabit].regret(turn, number, kLargestRegret))};
}

void Compass::add_hints(Index previous, Index edge, std::vector<Hint>& hints) {
  const auto to_go = [&](Metric metric) { return byte_of(40 * std::log(1 + remaining_[metric].from(edge))); };
  hints.push_back({to_go(kLength), to_go(kHabit)});
  hints.push_back(
      previous == kNoEdge ? Hint{} : regrets({previous, edge}, network_->find_turn(previous, edge).value()));
  Index turn = network_->successors().offsets[edge];
  for (const Index next : network_->successors()[edge]) hints.push_back(regrets({edge, next}, turn++));
}

void Compass::add_hints(Route steps, std::vector<Hint>& hints) {
  for (std::size_t i = 0; i < steps.size(); ++i) add_hints(i == 0 ? kNoEdge : steps[i - 1], steps[i], hints);
}

std::vector<Index> by_destination(std::size_t count, const std::function<Index(Index)>& destination_of) {
  std::vector<std::uint64_t> keys(count);
  for (Index row = 0; row < count; ++row) keys[row] = std::uint64_t{destination_of(row)} << 32 | row;
  std::ranges::sort(keys);
  return {keys.begin(), keys.end()};
}

Jagged<Hint> hints_for(const Traffic& traffic, const Jagged<Index>& trips, Counted counted) {
  const Jagged<Index> groups = group_by_destination(trips);
  Jagged<Hint> hints = room_for_hints(traffic.network(), trips);
  share_out(groups.size(), [&](Jobs& jobs) {
    std::optional<Traffic> others;
    Compass compass(counted == Counted::kYes ? others.emplace(traffic) : traffic);
    std::vector<Hint> found;
    while (const auto group = jobs.next()) {
      const auto count = [&](int times) {
        if (!others) return;
        for (const Index row : groups[*group]) others->add(trips[row], times);
      };
      count(-1);
      compass.aim(trips[groups[*group].front()].back());
      for (const Index row : groups[*group]) {
        found.clear();
        compass.add_hints(steps_of(trips[row]), found);
        std::ranges::copy(found, hints[row].begin());
      }
      count(1);
    }
  });
  return hints;
}

}  // namespace onward::routes
