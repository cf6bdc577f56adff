#include "onward/routes/data/table_rows.h"

#include <algorithm>

namespace onward::routes {

TableRows::TableRows(const Network& network, std::vector<Index> known)
    : network_(&network), known_(std::move(known)), row_of_edge_(known_.empty() ? 0 : network.edge_count()) {
  for (const Index edge : known_) {
    row_of_edge_[edge] = first_turns_.size();
    first_turns_.push_back(first_turns_.back() + network.successors()[edge].size());
  }
}

std::vector<Index> edges_worth_a_row(const Network& network, std::span<const std::uint32_t> turn_counts) {
  std::vector<bool> driven(network.edge_count());
  for (Index edge = 0, turn = 0; edge < network.edge_count(); ++edge) {
    for (const Index next : network.successors()[edge]) {
      if (turn_counts[turn++] > 0) driven[edge] = driven[next] = true;
    }
  }
  std::vector<Index> edges;
  for (Index edge = 0; edge < network.edge_count(); ++edge) {
    if (driven[edge] || std::ranges::any_of(network.predecessors()[edge], [&](Index e) { return driven[e]; }))
      edges.push_back(edge);
  }
  return 2 * edges.size() < network.edge_count() ? edges : std::vector<Index>();
}

}  // namespace onward::routes
