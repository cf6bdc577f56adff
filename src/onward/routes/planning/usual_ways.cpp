#include "onward/routes/planning/usual_ways.h"

namespace onward::routes {
namespace {

// An end this little behind the start is the noise of a fix, and no reason to go round the block.
constexpr float kNoiseMetres = 10;

}  // namespace

UsualWays::UsualWays(const Model& model, Metric metric, const Closures& closures)
    : network_(*model.network),
      closures_(closures),
      costs_(model.turn_counts.costs(metric)),
      per_metre_((metric == kHabit ? network_.profile().habit_per_length : 1) /
                 model.turn_counts.mean_length()),
      remaining_(model.turn_counts, metric, closures) {}

// A turn costs the whole length of the edge that it leads onto, of which the rest is not driven.
void UsualWays::aim(const Candidates& ends, Route origins) {
  ends_ = &ends;
  least_ = kUnreached;
  for (const Candidate& end : ends) least_ = std::min(least_, end.cost - rest_of(end.snap));
  std::vector<BackwardDijkstra::Goal> goals;
  for (const Candidate& end : ends) goals.push_back({end.snap.edge, end.cost - rest_of(end.snap) - least_});
  remaining_.aim(goals, origins);
}

Index UsualWays::end_on(Index edge) const {
  return std::ranges::find(*ends_, edge, [](const Candidate& end) { return end.snap.edge; }) - ends_->begin();
}

UsualWays::Way UsualWays::way_from(const Candidate& start, float limit) {
  const Index edge = start.snap.edge;
  const float before = start.cost + rest_of(start.snap) + least_,
              cost = remaining_.from(edge, limit - before);
  if (cost == kUnreached) return {};
  if (remaining_.next(edge) != kNoEdge) return {.second_edge = remaining_.next(edge), .cost = before + cost};

  const Candidate& end = (*ends_)[end_on(edge)];
  const float ahead = end.snap.offset - start.snap.offset;
  if (ahead >= -kNoiseMetres) return {.cost = start.cost + end.cost + per_metre_ * std::abs(ahead)};
  // The end on this edge lies behind, so the way must leave it first.
  Way best;
  Index turn = network_.successors().offsets[edge];
  for (const Index next : network_.successors()[edge]) {
    const float turned = before + costs_[turn];
    if (closures_.closed(turn++, next)) continue;
    const float total = turned + remaining_.from(next, std::min(limit, best.cost) - turned);
    if (total < best.cost) best = {.second_edge = next, .cost = total};
  }
  return best;
}

UsualWays::Way UsualWays::best_from(std::span<const Candidate> starts, std::vector<Index>& edges) {
  Way best;
  for (Index i = 0; i < starts.size(); ++i) {
    const Way way = way_from(starts[i], best.cost);
    if (way.cost < best.cost) (best = way).start = i;
  }
  if (!best.exists()) return best;
  edges.push_back(starts[best.start].snap.edge);
  for (Index edge = best.second_edge; edge != kNoEdge; edge = remaining_.next(edge)) edges.push_back(edge);
  best.end = end_on(edges.back());
  return best;
}

std::vector<Index> edges_of(const Candidates& candidates) {
  std::vector<Index> edges;
  edges.reserve(candidates.size());
  for (const Candidate& candidate : candidates) edges.push_back(candidate.snap.edge);
  return edges;
}

}  // namespace onward::routes
