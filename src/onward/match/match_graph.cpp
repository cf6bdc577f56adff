#include "onward/match/match_graph.h"

#include "onward/network/costing.h"

namespace onward {

MatchGraph::MatchGraph(const Network& network)
    : index(network.derived<EdgeIndex>()), u_turn_cost(network.derived<Costing>().u_turn_cost()) {
  const Costing& costing = network.derived<Costing>();
  for (Index edge = 0; edge < network.edge_count(); ++edge) {
    Road road{network.start(edge), index.shape_length(edge), costing.cost_per_metre(edge), kNoEdge};
    Index turn = network.successors().offsets[edge];
    for (const Index next : network.successors()[edge]) {
      if (network.u_turns()[turn++] != 0 && road.opposite == kNoEdge) road.opposite = next;
    }
    for (const Index next : network.leaving()[network.to_node(edge)])
      moves.values.push_back({next, costing.turn_cost(edge, next)});
    moves.end_row();
    roads.push_back(road);
  }
}

}  // namespace onward
