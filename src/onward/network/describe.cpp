#include <algorithm>
#include <nlohmann/json.hpp>

#include "onward/network/network.h"

namespace onward {
namespace {

// The edges in the order in which a depth-first search is done with them.
std::vector<Index> finishing_order(const Jagged<Index>& successors) {
  std::vector<Index> order;
  std::vector<bool> seen(successors.size());
  std::vector<std::pair<Index, Index>> stack;  // An edge, and how many of its successors were tried.
  const auto enter = [&](Index edge) {
    if (!seen[edge]) stack.emplace_back(edge, 0);
    seen[edge] = true;
  };
  for (Index root = 0; root < successors.size(); ++root) {
    for (enter(root); !stack.empty();) {
      auto& [edge, tried] = stack.back();
      if (tried < successors[edge].size()) {
        enter(successors[edge][tried++]);
      } else {
        order.push_back(edge);
        stack.pop_back();
      }
    }
  }
  return order;
}

// The sizes of the groups that form by flooding along `links` from each root in turn.
std::vector<std::size_t> flood(std::span<const Index> roots,
                               std::initializer_list<const Jagged<Index>*> links) {
  std::vector<std::size_t> sizes;
  std::vector<bool> seen(roots.size());
  std::vector<Index> group;
  const auto join = [&](Index edge) {
    if (!seen[edge]) group.push_back(edge);
    seen[edge] = true;
  };
  for (const Index root : roots) {
    group.clear();
    join(root);
    for (std::size_t done = 0; done < group.size(); ++done) {
      for (const Jagged<Index>* rows : links) std::ranges::for_each((*rows)[group[done]], join);
    }
    if (!group.empty()) sizes.push_back(group.size());
  }
  return sizes;
}

std::size_t largest(const std::vector<std::size_t>& sizes) {
  return sizes.empty() ? 0 : std::ranges::max(sizes);
}

}  // namespace

Json describe(const Network& network) {
  // Flooding backwards in this order finds the strongly connected parts (Kosaraju's algorithm).
  std::vector<Index> order = finishing_order(network.successors());
  std::ranges::reverse(order);
  const auto strong_parts = flood(order, {&network.predecessors()});
  const auto parts = flood(order, {&network.predecessors(), &network.successors()});

  Json summary{{"nodes", network.node_count()}, {"edges", network.edge_count()}};
  if (network.has_geometry()) summary["length_km"] = network.length(order) / 1000;
  summary["forbidden_turns"] = network.data().forbidden_turns.size();
  summary["parts"] = parts.size();
  summary["edges_outside_largest_part"] = network.edge_count() - largest(parts);
  summary["edges_mutually_reachable"] = largest(strong_parts);
  summary["map"] = network.fingerprint();
  return summary;
}

}  // namespace onward
