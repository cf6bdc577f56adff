#include "onward/match/match_graph.h"

#include "onward/network/costing.h"

namespace onward {
namespace {

// What a corrected edge costs beyond its road, so that the map wins where both fit.
struct Doubt {
  float to_enter, per_metre;
};

Doubt doubt_of(const Correction& correction) {
  if (correction.trips > 0) return {10, 0.05F};
  if (correction.kind == Correction::Kind::kMissingLink) return {100, 0.6F};
  return {60, 0.3F};
}

}  // namespace

MatchGraph::MatchGraph(const Network& network)
    : index(network.derived<EdgeIndex>()), u_turn_cost(network.derived<Costing>().u_turn_cost()) {
  const Costing& costing = network.derived<Costing>();
  const std::size_t map_edges = network.map_edge_count();
  std::vector<Doubt> doubts;
  for (const Correction& correction : network.corrections()) {
    if (correction.edge != kNoEdge) doubts.push_back(doubt_of(correction));
  }
  const auto doubt = [&](Index edge) { return edge < map_edges ? Doubt{} : doubts[edge - map_edges]; };
  for (Index edge = 0; edge < network.edge_count(); ++edge) {
    Road road{network.start(edge), index.shape_length(edge),
              costing.cost_per_metre(edge) + doubt(edge).per_metre, kNoEdge};
    Index turn = network.successors().offsets[edge];
    for (const Index next : network.successors()[edge]) {
      if (network.u_turns()[turn++] != 0 && road.opposite == kNoEdge) road.opposite = next;
    }
    for (const Index next : network.leaving()[network.to_node(edge)]) {
      // A street of several edges is one doubt.
      const float to_enter = std::max(0.0F, doubt(next).to_enter - 0.8F * doubt(edge).to_enter);
      moves.values.push_back({next, costing.turn_cost(edge, next) + to_enter});
    }
    moves.end_row();
    roads.push_back(road);
  }
}

}  // namespace onward
