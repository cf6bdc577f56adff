#pragma once

#include <vector>

#include "onward/network/network.h"

namespace onward {

// Tells whether a legal path joins two edges. A search would cover the whole map to learn that none does.
// Get it with Network::derived().
class Reach {
 public:
  explicit Reach(const Network& network);

  bool leads(Index from, Index to) const {
    return part_of_[from] == part_of_[to] || parts_join(part_of_[from], part_of_[to]);
  }

  // For each edge, its strongly connected part. No turn leads to a part with a lower number.
  const std::vector<Index>& parts() const { return part_of_; }

 private:
  bool parts_join(Index from, Index to) const;

  std::vector<Index> part_of_;
  Jagged<Index> ahead_, behind_;  // For each part, the others that a turn leads to, and from.
};

}  // namespace onward
