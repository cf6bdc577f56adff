#pragma once

#include "onward/sessions/scoring/counts.h"
#include "onward/sessions/scoring/network_pass.h"

namespace onward::sessions {

// The items that are worth scoring for each session: the network's best, the session's own, those that go
// with its last clicks, and the popular ones.
struct Shortlists {
  // How many of the network's best the shortest list has.
  static constexpr std::size_t kLeastDepth = 48;

  // Items that the network did not name still lack their logits.
  Shortlists(const NetworkPass& pass, const Counts& counts, std::size_t depth);

  Jagged<Scored> items;
  std::vector<Index> depths;  // For each of those, the greatest depth at which a list would lack it.
};

}  // namespace onward::sessions
