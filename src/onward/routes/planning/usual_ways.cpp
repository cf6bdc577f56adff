#include "onward/routes/planning/usual_ways.h"

#include <ranges>

namespace onward::routes {
namespace {

// Of a fix. An end this little behind the start is no reason to go round the block.
constexpr float kNoiseMetres = 10;

bool lies_ahead(const Candidate& start, const Candidate& end) {
  return end.snap.offset >= start.snap.offset - kNoiseMetres;
}

// How far from a place a road may lie, and still be as near as any.
float nearest_reach(std::span<const Candidate> candidates) {
  float nearest = kUnreached;
  for (const Candidate& candidate : candidates) nearest = std::min(nearest, candidate.snap.distance);
  return nearest + kNoiseMetres;
}

}  // namespace

UsualWays::UsualWays(const Model& model, Metric metric, const Closures& closures)
    : network_(*model.network),
      closures_(closures),
      costs_(model.turn_counts.costs(metric)),
      per_metre_((metric == kHabit ? network_.profile().habit_per_length : 1) /
                 model.turn_counts.mean_length()),
      remaining_(model.turn_counts, metric, closures) {}

UsualWays::UsualWays(const Model& model, std::span<const float> costs, const Closures& closures)
    : network_(*model.network),
      closures_(closures),
      costs_(costs),
      per_metre_(1 / model.turn_counts.mean_length()),
      remaining_(network_, costs, closures) {}

// A turn costs the whole length of the edge that it leads onto, of which the rest is not driven.
void UsualWays::aim(const Candidates& ends, Route origins) {
  ends_ = &ends;
  end_reach_ = nearest_reach(ends);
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
  if (lies_ahead(start, end)) return {.cost = cost_along(start, end)};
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

float UsualWays::cost_along(const Candidate& start, const Candidate& end) const {
  return start.cost + end.cost + per_metre_ * std::abs(end.snap.offset - start.snap.offset);
}

UsualWays::Way UsualWays::along_one_edge(std::span<const Candidate> starts) const {
  const float start_reach = nearest_reach(starts);
  Way best;
  for (Index i = 0; i < starts.size(); ++i) {
    if (starts[i].snap.distance > start_reach) continue;
    const Index at = end_on(starts[i].snap.edge);
    if (at == ends_->size()) continue;
    const Candidate& end = (*ends_)[at];
    if (end.snap.distance <= end_reach_ && lies_ahead(starts[i], end) &&
        cost_along(starts[i], end) < best.cost)
      best = {.start = i, .cost = cost_along(starts[i], end)};
  }
  return best;
}

UsualWays::Way UsualWays::cheapest_from(std::span<const Candidate> starts) {
  Way best;
  for (Index i = 0; i < starts.size(); ++i) {
    const Way way = way_from(starts[i], best.cost);
    if (way.cost < best.cost) (best = way).start = i;
  }
  return best;
}

UsualWays::Way UsualWays::best_from(std::span<const Candidate> starts, std::vector<Index>& edges) {
  // Otherwise a taxi rank, whose trips all set off one way, would send a ride of a few doors round the block.
  Way best = along_one_edge(starts);
  if (!best.exists()) best = cheapest_from(starts);
  if (!best.exists()) return best;
  edges.push_back(starts[best.start].snap.edge);
  for (Index edge = best.second_edge; edge != kNoEdge; edge = remaining_.next(edge)) edges.push_back(edge);
  best.end = end_on(edges.back());
  return best;
}

std::vector<Index> edges_of(const Candidates& candidates) {
  return candidates | std::views::transform([](const Candidate& candidate) { return candidate.snap.edge; }) |
         std::ranges::to<std::vector>();
}

}  // namespace onward::routes
