#include "onward/match/match_graph.h"

#include <array>

namespace onward {
namespace {

constexpr float kRightAngleCost = 12, kUTurnCost = 120, kForbiddenTurnCost = 120;

// By RoadClass: between two fixes, drivers more likely kept to the larger road.
constexpr std::array<float, kRoadClassCount> kCostPerMetre{1, 1, 1, 1.03, 1.08, 1.2, 1.5};

}  // namespace

MatchGraph::MatchGraph(const Network& network)
    : index(network.derived<EdgeIndex>()), u_turn_cost(kUTurnCost) {
  for (Index edge = 0; edge < network.edge_count(); ++edge) {
    const float cost_per_metre =
        network.highway(edge).empty() ? 1 : kCostPerMetre[static_cast<int>(network.road_class(edge))];
    Road road{network.start(edge), index.shape_length(edge), cost_per_metre, kNoEdge};
    for (const Index next : network.leaving()[network.to_node(edge)]) {
      const float right_angles = network.turn_angle(edge, next) / (std::numbers::pi / 2);
      const bool u_turn = network.is_u_turn(edge, next), legal = network.find_turn(edge, next).has_value();
      if (u_turn && legal && road.opposite == kNoEdge) road.opposite = next;
      const float cost = u_turn ? kUTurnCost : kRightAngleCost * right_angles * right_angles;
      moves.values.push_back({next, cost + (legal ? 0 : kForbiddenTurnCost)});
    }
    moves.end_row();
    roads.push_back(road);
  }
}

}  // namespace onward
