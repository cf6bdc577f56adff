#pragma once

#include <string>
#include <vector>

#include "onward/base/random.h"
#include "onward/network/builder.h"

namespace onward {

// The place so many metres east and north of a point on the equator.
inline LonLat metres(double east, double north) {
  return {10 + east / kMetresPerDegree, north / kMetresPerDegree};
}

// Two-way streets between `size` by `size` junctions, at most 10 by 10. Node "21" is two blocks east and one
// north, and edge "21-22" leads north from it. `forbidden` holds pairs of edge ids.
inline Network grid_network(int size, double block = 100,
                            const std::vector<std::pair<std::string, std::string>>& forbidden = {}) {
  NetworkBuilder builder;
  const auto node = [](int east, int north) { return std::to_string(east) + std::to_string(north); };
  const auto street = [&](const std::string& a, const std::string& b) {
    builder.add_edge({a + "-" + b, a, b});
    builder.add_edge({b + "-" + a, b, a});
  };
  for (int east = 0; east < size; ++east) {
    for (int north = 0; north < size; ++north) {
      builder.place_node(node(east, north), metres(east * block, north * block));
      if (east > 0) street(node(east - 1, north), node(east, north));
      if (north > 0) street(node(east, north - 1), node(east, north));
    }
  }
  for (const auto& [from, to] : forbidden) builder.forbid({*builder.find_edge(from), *builder.find_edge(to)});
  return std::move(builder).build();
}

// One-way edges between random nodes, with no geometry. With few edges, few pairs are joined.
inline Network random_network(std::size_t nodes, std::size_t edges) {
  Random random{nodes, edges};
  NetworkBuilder builder;
  while (builder.edge_count() < edges) {
    builder.add_edge({std::to_string(builder.edge_count()), std::to_string(random.below(nodes)),
                      std::to_string(random.below(nodes))});
  }
  return std::move(builder).build();
}

// The edges' ids, separated by spaces.
inline std::string ids_of(const Network& network, std::span<const Index> edges) {
  std::string list;
  for (const Index edge : edges) list.append(list.empty() ? "" : " ").append(network.edge_ids()[edge]);
  return list;
}

}  // namespace onward
