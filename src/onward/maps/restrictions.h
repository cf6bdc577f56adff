#pragma once

#include <string>
#include <vector>

#include "onward/network/network.h"

namespace onward {

// An OpenStreetMap turn restriction, by the ids of its ways and node.
struct Restriction {
  bool only = false;  // The manoeuvre is the only one allowed, not the one forbidden.
  bool no_u_turn = false;
  std::vector<std::string> from, via_ways, to;
  std::string via_node;
};

struct RestrictedNetwork {
  Network network;
  std::size_t applied = 0;  // The others are ambiguous, or name roads that are absent or do not meet.
};

// Forbids the restricted turns, and driving through the nodes that hold a barrier.
//
// A restriction that runs via a way bans three edges or more in a row, which no pair of edges can express.
// So each edge in the middle gains a copy, with an id of its own, that only this approach leads to.
RestrictedNetwork restrict_turns(Network network, const std::vector<Restriction>& restrictions,
                                 const Vocabulary& barriers);

}  // namespace onward
