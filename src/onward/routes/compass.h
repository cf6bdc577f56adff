#pragma once

#include <array>
#include <cstdint>
#include <functional>

#include "onward/routes/remaining.h"
#include "onward/routes/traffic.h"

namespace onward::routes {

// A cost in each metric, a byte each on a logarithmic scale, so that those of a million trips fit in memory.
// A step's hints are the cost still to go, the regret of the turn just taken, and that of each turn ahead.
using Hint = std::array<std::uint8_t, kMetricCount>;
using Hints = std::span<const Hint>;
constexpr std::size_t kHintsBeforeTurns = 2;

// How many hints these steps have.
std::size_t hint_count(const Network& network, Route steps);

// What the graph says about the way to one destination. Each thread needs its own.
class Compass {
 public:
  // Follows changes to the traffic from the next aim() on.
  explicit Compass(const Traffic& traffic);

  void aim(Index destination);
  Index destination() const { return remaining_[kHabit].destination(); }
  Remaining& by_habit() { return remaining_[kHabit]; }

  // Appends the hints for a step along `edge`. The edge before it is kNoEdge at the start of a trip.
  void add_hints(Index previous, Index edge, std::vector<Hint>& hints);
  // The same for each of these steps from the start of a trip.
  void add_hints(Route steps, std::vector<Hint>& hints);

 private:
  Hint regrets(Turn turn, Index number);

  const Network* network_;
  std::array<Remaining, kMetricCount> remaining_;
};

// The rows below `count`, with those that share a destination side by side.
std::vector<Index> by_destination(std::size_t count, const std::function<Index(Index row)>& destination_of);

// The hints for each trip, at all its edges but the last. Trips with one destination share their searches.
// If the traffic counts these trips, they are taken out while their own hints are made. Otherwise habit
// would lead along each of them, and a model would learn to trust it more than it deserves.
enum class Counted { kNo, kYes };
Jagged<Hint> hints_for(const Traffic& traffic, const Jagged<Index>& trips, Counted counted);

}  // namespace onward::routes
