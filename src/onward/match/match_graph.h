#pragma once

#include <vector>

#include "onward/network/edge_index.h"
#include "onward/network/network.h"

namespace onward {

// A network with its Costing's prices, in metres of main road. Get it with Network::derived().
struct MatchGraph {
  // A turn of any kind: drivers also make those that are forbidden.
  struct Move {
    Index edge;
    float cost;
  };

  struct Road {
    LonLat start;
    float length;
    float cost_per_metre;
    Index opposite;  // The same road the other way, or kNoEdge.
  };

  explicit MatchGraph(const Network& network);

  const EdgeIndex& index;
  std::vector<Road> roads;
  Jagged<Move> moves;
  float u_turn_cost;
};

}  // namespace onward
