#include "onward/routes/guidance/landmarks.h"

#include "onward/network/reach.h"
#include "onward/network/search.h"

namespace onward::routes {
namespace {

constexpr float kMostUnits = std::numeric_limits<std::int16_t>::max();

// Returns the largest cost.
float search_from(EdgeSearch& search, const Network& network, std::span<const float> costs, Index origin) {
  const Jagged<Index>& successors = network.successors();
  float largest = 0;
  search.clear();
  search.offer(origin, 0);
  for (Index edge = 0; (edge = search.settle_next()) != kNoEdge;) {
    largest = search.cost(edge);
    for (std::size_t turn = successors.offsets[edge]; turn < successors.offsets[edge + 1]; ++turn)
      search.offer(successors.values[turn], largest + costs[turn]);
  }
  return largest;
}

// The edges of the largest strongly connected part.
std::vector<Index> mainland(const Network& network) {
  const std::vector<Index>& parts = network.derived<Reach>().parts();
  std::vector<Index> sizes(parts.size()), edges;
  for (const Index part : parts) ++sizes[part];
  const Index largest = std::ranges::max_element(sizes) - sizes.begin();
  for (Index edge = 0; edge < parts.size(); ++edge) {
    if (parts[edge] == largest) edges.push_back(edge);
  }
  return edges;
}

}  // namespace

// Each is the edge furthest from all before it.
Landmarks find_landmarks(const Network& network, std::span<const float> costs) {
  const std::vector<Index> eligible = mainland(network);
  EdgeSearch search(network);
  const float radius = search_from(search, network, costs, eligible.front());
  Landmarks landmarks{std::vector<Landmarks::Row>(network.edge_count()),
                      std::clamp(2 * radius / kMostUnits, 1e-6f, Landmarks::kLargestUnit)};
  std::vector<float> nearest(eligible.size(), kUnreached);
  for (std::size_t i = 0; i < Landmarks::kCount; ++i) {
    // The first search began anywhere, and only finds the first landmark.
    for (std::size_t at = 0; at < eligible.size(); ++at)
      nearest[at] = std::min(i > 1 ? nearest[at] : kUnreached, search.cost(eligible[at]));
    search_from(search, network, costs, eligible[std::ranges::max_element(nearest) - nearest.begin()]);
    for (Index edge = 0; edge < network.edge_count(); ++edge)
      landmarks.rows[edge][i] =
          static_cast<std::int16_t>(std::min(search.cost(edge) / landmarks.unit, kMostUnits));
  }
  return landmarks;
}

}  // namespace onward::routes
