#pragma once

#include <span>
#include <string>
#include <vector>

#include "onward/network/edge_index.h"

// How corrections are added to a network. The map's edges are never cut, or their ids would change. So a road
// that leaves or joins one of them part-way retraces it from the junction before, or to the junction after.
namespace onward {

// A correction with all that defines its edge. A turn has only the first member.
struct Amendment {
  Correction correction;
  std::string from_node{}, to_node{};
  std::vector<LonLat> shape{};
  std::string highway{}, way_id{}, name{};
  float speed_limit = 0;

  // It follows from the way, the nodes and the shape, so it means the same in every model.
  std::uint64_t hash() const;
};

// Those that the network has, in their order.
std::vector<Amendment> amendments_of(const Network& network);

// The network's map with these corrections, in place of any that it has.
NetworkData amended(const Network& network, std::span<const Amendment> amendments);

Amendment reversal_of(const Network& network, Index edge);

// Makes a road that begins or ends on an edge of the map, `along` its shape, begin or end at its junction.
void lead_in(const Network& network, Index edge, float along, Amendment& road);
void lead_out(const Network& network, Index edge, float along, Amendment& road);

// Both directions of these of the network's closed roads, joined to the map wherever they end on it.
std::vector<Amendment> openings_of(const Network& network, std::span<const Index> closed_roads);

}  // namespace onward
