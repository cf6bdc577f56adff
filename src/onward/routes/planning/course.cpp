#include "onward/routes/planning/course.h"

#include <ranges>

#include "onward/base/interrupt.h"
#include "onward/network/search.h"

namespace onward::routes {
namespace {

// The roads at a place from which the rest of the journey can be driven, and for each the first leg of that.
struct Onward {
  Candidates candidates;  // Their costs include all that follows.
  Jagged<Index> edges{};
  std::vector<Index> ends{};  // Among the next place's candidates.
};

// Which road is best at a via point depends on the legs before it, so each is kept. At the start one will do.
Onward lead_on(const Candidates& starts, bool keep_each, const Candidates& ends, UsualWays& ways) {
  ways.aim(ends, edges_of(starts));
  Onward onward;
  const std::size_t together = keep_each ? 1 : starts.size();
  for (std::size_t first = 0; first < starts.size(); first += together) {
    const UsualWays::Way way =
        ways.best_from(std::span(starts).subspan(first, together), onward.edges.values);
    if (!way.exists()) continue;
    onward.candidates.push_back({starts[first + way.start].snap, way.cost});
    onward.edges.end_row();
    onward.ends.push_back(way.end);
  }
  return onward;
}

Itinerary follow(const std::vector<Onward>& places) {
  Itinerary itinerary;
  Snap from = places.front().candidates.front().snap;
  for (std::size_t i = 0, at = 0; i + 1 < places.size(); at = places[i++].ends[at]) {
    const Route edges = places[i].edges[at];
    Snap to = places[i + 1].candidates[places[i].ends[at]].snap;
    if (edges.size() == 1 && to.offset < from.offset)
      to = {to.edge, from.offset, from.point, std::hypot(to.distance, from.offset - to.offset)};
    itinerary.legs.push_back({std::exchange(from, to), to, {edges.begin(), edges.end()}});
  }
  return itinerary;
}

Plans course_within(double slack, const Model& model, std::span<const Place> places, const Closures& closures,
                    UsualWays& ways) {
  // Starts and ends favour different roads, which must not part a place from itself.
  const bool stays = places.size() == 2 && is_same(places[0], places[1]);
  std::vector<Onward> onward;
  for (const Place& place : places) {
    const Role role = onward.empty() ? Role::kStart : &place == &places.back() ? Role::kEnd : Role::kVia;
    onward.push_back({candidates_for(model, place, stays ? Role::kVia : role, slack, closures)});
    if (onward.back().candidates.empty()) return {{}, Refusal{Refusal::kNoRoad, onward.size() - 1}};
  }
  for (std::size_t i = places.size() - 1; i-- > 0;) {
    InterruptCheck::poll();
    onward[i] = lead_on(onward[i].candidates, i > 0, onward[i + 1].candidates, ways);
    if (onward[i].candidates.empty()) return {{}, Refusal{Refusal::kNoRoute, i}};
  }
  return {{follow(onward)}, {}};
}

// Weighted A* (Pohl, 1970), backward. Empty if no way leads there.
std::vector<Index> rough_way(const TurnCounts& turn_counts, Index from, Index to, const Closures& closures) {
  constexpr float kGreed = 1.3f;
  const Network& network = turn_counts.network();
  const Landmarks& landmarks = turn_counts.landmarks()[kHabit];
  const Jagged<Index>& before = network.predecessors();
  EdgeSearch search(network);
  search.offer(to, 0);
  for (Index edge = 0; (edge = search.settle_next()) != from;) {
    if (edge == kNoEdge) return {};
    for (std::size_t at = before.offsets[edge]; at < before.offsets[edge + 1]; ++at) {
      const Index other = before.values[at], turn = network.predecessor_turns()[at];
      if (closures.closed(turn, other)) continue;
      search.offer(other, search.cost(edge) + turn_counts.costs(kHabit)[turn], edge,
                   kGreed * landmarks.bound(landmarks.rows[from], other));
    }
  }
  std::vector<Index> way;
  for (Index edge = from; edge != kNoEdge; edge = search.parent(edge)) way.push_back(edge);
  return way;
}

// Of the rough way between two places, without the ends, which an exact search must choose. Empty if they are
// near.
std::vector<Index> middle_between(const Model& model, const Place& from, const Place& to,
                                  const Closures& closures) {
  constexpr std::size_t kEndEdges = 60, kLeastEdges = 250;
  const Candidates starts = candidates_for(model, from, Role::kStart, kSlacks.front(), closures),
                   ends = candidates_for(model, to, Role::kEnd, kSlacks.front(), closures);
  for (const auto& [start, end] : std::views::cartesian_product(starts, ends)) {
    if (!model.network->derived<Reach>().leads(start.snap.edge, end.snap.edge)) continue;
    const std::vector<Index> way = rough_way(model.turn_counts, start.snap.edge, end.snap.edge, closures);
    if (way.size() < kLeastEdges) break;
    return {way.begin() + kEndEdges, way.end() - kEndEdges};
  }
  return {};
}

// The first route ends on the middle's first edge, and the second starts on its last.
Itinerary joined_by(Itinerary first, Route middle, const Itinerary& second) {
  Leg& leg = first.legs.back();
  leg.edges.append_range(middle.subspan(1, middle.size() - 2));
  leg.edges.append_range(second.legs.front().edges);
  leg.to = second.legs.front().to;
  first.legs.append_range(std::span(second.legs).subspan(1));
  return first;
}

}  // namespace

Plans set_course(const Model& model, std::span<const Place> places, const Closures& closures,
                 UsualWays& ways) {
  Plans course;
  for (const double slack : kSlacks) {
    course = course_within(slack, model, places, closures, ways);
    const auto can_move = [](const Place& place) { return place.edge == kNoEdge; };
    if (!course.refusal || course.refusal->why == Refusal::kNoRoad || std::ranges::none_of(places, can_move))
      break;
  }
  return course;
}

Plans set_rough_course(const Model& model, std::span<const Place> places, const Closures& closures,
                       UsualWays& ways) {
  const bool has_landmarks = !model.turn_counts.landmarks()[kHabit].rows.empty();
  for (std::size_t next = 1; has_landmarks && next < places.size(); ++next) {
    InterruptCheck::poll();
    const std::vector<Index> middle = middle_between(model, places[next - 1], places[next], closures);
    if (middle.empty()) continue;
    std::vector<Place> before(std::from_range, places.first(next)), after{{middle.back()}};
    before.push_back({middle.front()});
    after.append_range(places.subspan(next));
    Plans first = set_course(model, before, closures, ways),
          second = set_rough_course(model, after, closures, ways);
    // The exact search says which place is at fault.
    if (first.refusal || second.refusal) break;
    return {{joined_by(std::move(first.routes.front()), middle, second.routes.front())}, {}};
  }
  return set_course(model, places, closures, ways);
}

}  // namespace onward::routes
