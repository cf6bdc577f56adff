#include "onward/routes/planning/course.h"

#include "onward/base/interrupt.h"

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

}  // namespace onward::routes
