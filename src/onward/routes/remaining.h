#pragma once

#include <span>
#include <vector>

#include "onward/network/search.h"

namespace onward::routes {

// The least cost from any edge to one destination. It searches back from there only as far as it is asked to.
class Remaining {
 public:
  // There is a cost for each turn. Both arguments must outlive this.
  Remaining(const Network& network, std::span<const float> costs) : costs_(costs), search_(network) {}

  void aim(Index destination) {
    search_.start_at(destination);
    frontier_ = 0;
  }

  // kUnreached if no path leads from the edge. A cost above `limit` may also come back as that.
  float from(Index edge, float limit = kUnreached) {
    if (!search_.settled(edge) && frontier_ <= limit) search_until(edge, limit);
    return search_.settled(edge) ? search_.cost(edge) : kUnreached;
  }

  // The cheapest route from the edge to the destination, with both. Empty if there is none.
  std::vector<Index> route_from(Index edge) {
    return from(edge) == kUnreached ? std::vector<Index>() : search_.trail(edge);
  }

  // How much more than the least it costs to arrive by way of this turn, up to `most`.
  float regret(Turn turn, Index number, float most) {
    const float slack = from(turn.from) - costs_[number];
    if (slack == kUnreached) return most;
    return std::clamp(from(turn.to, slack + most) - slack, 0.0f, most);
  }

 private:
  void search_until(Index edge, float limit) {
    const Index last =
        search_.backward([&](Turn, Index turn) { return costs_[turn]; },
                         [&](Index found) { return found == edge || search_.cost(found) > limit; });
    frontier_ = last == kNoEdge ? kUnreached : search_.cost(last);
  }

  std::span<const float> costs_;
  EdgeSearch search_;
  float frontier_ = 0;  // No edge that is still unsettled costs less.
};

}  // namespace onward::routes
