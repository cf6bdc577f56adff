#pragma once

#include <span>
#include <vector>

#include "onward/network/network.h"

// From one version of a map to the next.
namespace onward {

// Which edges of a newer network stand for those of an older. An edge that keeps its id and its ends is the
// same. Others are found by where they run, so roads may be cut, joined or numbered afresh.
class EdgeMap {
 public:
  EdgeMap(const Network& old, const Network& now);

  // The edges that now run where an old one did, in the order of driving. None if the road is gone.
  std::span<const Index> heirs(Index old_edge) const { return heirs_[old_edge]; }
  // An old edge of which this one is an heir, or kNoEdge.
  Index origin(Index edge) const { return origins_[edge]; }

 private:
  Jagged<Index> heirs_;
  std::vector<Index> origins_;
};

// `now` with those of the old network's corrections whose ways have not changed.
NetworkData with_corrections_of(const Network& old, const Network& now);

}  // namespace onward
