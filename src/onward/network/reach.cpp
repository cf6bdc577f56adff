#include "onward/network/reach.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <numeric>
#include <unordered_set>

#include "onward/network/profile.h"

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

// Numbers the groups that form by flooding along `links` from each root in turn, and returns each edge's.
std::vector<Index> flood(std::span<const Index> roots, std::initializer_list<const Jagged<Index>*> links) {
  std::vector<Index> group_of(roots.size(), kNoEdge), waiting;
  Index group = 0;
  const auto join = [&](Index edge) {
    if (group_of[edge] != kNoEdge) return;
    group_of[edge] = group;
    waiting.push_back(edge);
  };
  for (const Index root : roots) {
    if (group_of[root] != kNoEdge) continue;
    for (join(root); !waiting.empty();) {
      const Index edge = waiting.back();
      waiting.pop_back();
      for (const Jagged<Index>* rows : links) std::ranges::for_each((*rows)[edge], join);
    }
    ++group;
  }
  return group_of;
}

std::vector<std::size_t> group_sizes(const std::vector<Index>& group_of) {
  std::vector<std::size_t> sizes;
  for (const Index group : group_of) {
    if (group >= sizes.size()) sizes.resize(group + 1);
    ++sizes[group];
  }
  return sizes;
}

std::size_t largest(const std::vector<std::size_t>& sizes) {
  return sizes.empty() ? 0 : std::ranges::max(sizes);
}

// One side of a search over parts from both ends.
struct Front {
  const Jagged<Index>& links;
  std::vector<Index> waiting;
  std::unordered_set<Index> seen{waiting.front()};
  std::size_t work = 0;

  std::size_t work_after_next() const { return work + links[waiting.back()].size(); }
};

}  // namespace

Reach::Reach(const Network& network) {
  // Flooding backwards in this order finds the strongly connected parts (Kosaraju's algorithm).
  std::vector<Index> order = finishing_order(network.successors());
  std::ranges::reverse(order);
  part_of_ = flood(order, {&network.predecessors()});

  std::vector<Turn> crossings;
  for (Index edge = 0; edge < network.edge_count(); ++edge) {
    for (const Index next : network.successors()[edge]) {
      if (part_of_[edge] != part_of_[next]) crossings.push_back({part_of_[edge], part_of_[next]});
    }
  }
  const std::size_t parts = group_sizes(part_of_).size();
  group_into(ahead_, parts, [&](const auto& put) {
    for (const Turn crossing : crossings) put(crossing.from, crossing.to);
  });
  group_into(behind_, parts, [&](const auto& put) {
    for (const Turn crossing : crossings) put(crossing.to, crossing.from);
  });
}

// A road map is one huge part with many tiny ones around it. The side with less to do goes first, so the huge
// part's links are seldom read.
bool Reach::parts_join(Index from, Index to) const {
  if (from > to) return false;
  Front forward{ahead_, {from}}, backward{behind_, {to}};
  while (!forward.waiting.empty() && !backward.waiting.empty()) {
    const bool go_forward = forward.work_after_next() <= backward.work_after_next();
    Front &front = go_forward ? forward : backward, &other = go_forward ? backward : forward;
    front.work = front.work_after_next();
    const Index part = front.waiting.back();
    front.waiting.pop_back();
    for (const Index next : front.links[part]) {
      if (other.seen.contains(next)) return true;
      if (next > from && next < to && front.seen.insert(next).second) front.waiting.push_back(next);
    }
  }
  return false;
}

Json describe(const Network& network) {
  std::vector<Index> order(network.edge_count());
  std::iota(order.begin(), order.end(), 0);
  const auto parts = group_sizes(flood(order, {&network.predecessors(), &network.successors()}));

  Json summary{{"nodes", network.node_count()}, {"edges", network.edge_count()}};
  if (network.has_geometry()) summary["length_km"] = network.length(order) / 1000;
  summary["forbidden_turns"] = network.data().forbidden_turns.size();
  summary["parts"] = parts.size();
  summary["edges_outside_largest_part"] = network.edge_count() - largest(parts);
  summary["edges_mutually_reachable"] = largest(group_sizes(network.derived<Reach>().parts()));
  summary["profile"] = network.profile().name;
  summary["map"] = network.fingerprint();
  return summary;
}

}  // namespace onward
