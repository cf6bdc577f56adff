#pragma once

#include <array>
#include <cstdint>
#include <functional>

#include "onward/routes/guidance/backward_dijkstra.h"
#include "onward/routes/guidance/turn_counts.h"

namespace onward::routes {

// A cost in each metric, a byte each on a logarithmic scale, so that those of a million trips fit in memory.
// A step's guidance is the cost still to go, the regret of the turn just taken, and that of each turn ahead.
using PackedCost = std::array<std::uint8_t, kMetricCount>;
using Guidance = std::span<const PackedCost>;
constexpr std::size_t kCostsBeforeTurns = 2;

// How many costs the guidance of these steps has.
std::size_t guidance_size(const Network& network, Route steps);

// What the graph says about the way to one destination. Each thread needs its own.
class CostToGo {
 public:
  // Follows changes to the turn counts from the next aim() on.
  explicit CostToGo(const TurnCounts& turn_counts, const Closures& closures = kAllOpen);

  // The origins only make it quicker.
  void aim(Index destination, Route origins = {});
  Index destination() const { return remaining_[kHabit].destination(); }
  BackwardDijkstra& by_habit() { return remaining_[kHabit]; }

  // Appends the guidance for a step along `edge`. The edge before it is kNoEdge at the start of a trip.
  void add_guidance(Index previous, Index edge, std::vector<PackedCost>& guidance);
  // The same for each of these steps from the start of a trip.
  void add_guidance(Route steps, std::vector<PackedCost>& guidance);

 private:
  PackedCost regrets(Turn turn, Index number);

  const Network* network_;
  std::array<BackwardDijkstra, kMetricCount> remaining_;
};

// The rows below `count`, with those that share a destination side by side.
std::vector<Index> by_destination(std::size_t count, const std::function<Index(Index row)>& destination_of);

// The guidance for each trip, at all its edges but the last. Trips with one destination share their searches.
// If the turn counts include these trips, they are taken out while their own guidance is made. Otherwise
// habit would lead along each of them, and a model would learn to trust it more than it deserves.
enum class Counted { kNo, kYes };
Jagged<PackedCost> guidance_for(const TurnCounts& turn_counts, const Jagged<Index>& trips, Counted counted);

}  // namespace onward::routes
