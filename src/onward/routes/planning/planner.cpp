#include "onward/routes/planning/planner.h"

#include "onward/base/error.h"
#include "onward/base/jobs.h"
#include "onward/routes/planning/bypass.h"
#include "onward/routes/planning/course.h"
#include "onward/routes/queries/plan.h"

namespace onward::routes {
namespace {

// A leg of more than twice so many edges is planned in stages between points of its usual way. The searches
// for guidance cover an area, so this keeps their work in proportion to the length.
constexpr std::size_t kStageEdges = 125;
// A long leg gets a narrower beam, so that it takes about so many steps of the model at most. A stage gets
// the narrowest.
constexpr std::size_t kMostSteps = 6000, kStageWidth = 3;

// The stretches that the model plans, of all legs in turn.
struct Stages {
  std::vector<Ends> ends;
  std::vector<std::size_t> widths;
  std::vector<std::size_t> firsts{0};  // Of each leg, and then their number.

  void add(const Leg& leg, std::size_t k) {
    const Route way = Route(leg.edges).subspan(is_loop(leg) ? 1 : 0);
    const std::size_t turns = way.size() - 1, count = std::max<std::size_t>(turns / kStageEdges, 1);
    const std::size_t width = count > 1 ? kStageWidth : std::min(kMostSteps / way.size(), kMostPlans);
    for (std::size_t i = 0; i < count; ++i) {
      ends.push_back({way[turns * i / count], way[turns * (i + 1) / count]});
      widths.push_back(std::max(width, k));
    }
    firsts.push_back(ends.size());
  }

  // The model takes a route that is on its destination to have arrived, so it plans these from their second
  // edge.
  static bool is_loop(const Leg& leg) { return leg.edges.size() > 1 && leg.from.edge == leg.to.edge; }
};

// The k likeliest of these routes, with each of the plans for one more stage.
std::vector<Itinerary> extended(const std::vector<Itinerary>& routes, std::size_t leg,
                                const std::vector<Plan>& plans, std::size_t k) {
  std::vector<std::tuple<double, Index, Index>> pairs;
  for (Index a = 0; a < routes.size(); ++a) {
    for (Index b = 0; b < plans.size() && std::size_t{a + 1} * (b + 1) <= k; ++b)
      pairs.emplace_back(-routes[a].log_probability - plans[b].log_probability, a, b);
  }
  std::ranges::sort(pairs);
  std::vector<Itinerary> longer;
  for (const auto& [nll, a, b] : std::span(pairs).first(std::min(pairs.size(), k))) {
    Itinerary& route = longer.emplace_back(routes[a]);
    route.log_probability = 0 - nll;
    route.fallback = route.fallback || plans[b].fallback;
    route.legs[leg].edges.append_range(Route(plans[b].edges).subspan(1));
  }
  return longer;
}

// Replaces each journey's usual way by the model's routes between the same roads.
void ask_the_model(const Model& model, std::vector<Plans>& journeys, std::size_t k,
                   const Closures& closures) {
  Stages stages;
  for (const Plans& journey : journeys) {
    if (journey.refusal) continue;
    for (const Leg& leg : journey.routes.front().legs) stages.add(leg, k);
  }
  const std::vector<std::vector<Plan>> plans = plan_routes(model, stages.ends, k, closures, stages.widths);
  auto first = stages.firsts.begin();
  for (Plans& journey : journeys) {
    if (journey.refusal) continue;
    for (Leg& leg : journey.routes.front().legs) leg.edges.resize(Stages::is_loop(leg) ? 2 : 1);
    for (std::size_t leg = 0; leg < journey.routes.front().legs.size(); ++leg, ++first) {
      for (std::size_t stage = first[0]; stage < first[1]; ++stage)
        journey.routes = extended(journey.routes, leg, plans[stage], k);
    }
  }
}

void shorten(Leg& leg, UsualWays& by_length) {
  const Candidates start{{leg.from, 0}}, end{{leg.to, 0}};
  by_length.aim(end, edges_of(start));
  leg.edges.clear();
  by_length.best_from(start, leg.edges);
}

std::vector<Plans> set_courses(const Model& model, std::span<const Journey> journeys, Method method,
                               const Closures& closures) {
  // On a smaller map the exact search is quick however far it goes.
  constexpr std::size_t kLargeMap = 100'000;
  const bool is_rough = method == Method::kLikeliest && model.network->edge_count() >= kLargeMap;
  std::vector<Plans> courses(journeys.size());
  share_out(journeys.size(), [&](Jobs& jobs) {
    UsualWays by_habit(model, kHabit, closures);
    std::optional<UsualWays> by_length;
    if (method == Method::kShortest) by_length.emplace(model, kLength, closures);
    while (const auto job = jobs.next()) {
      Plans& course = courses[*job] =
          (is_rough ? set_rough_course : set_course)(model, journeys[*job].places, closures, by_habit);
      if (!by_length || course.refusal) continue;
      for (Leg& leg : course.routes.front().legs) shorten(leg, *by_length);
    }
  });
  return courses;
}

// Coordinates at a junction may mean the very end of an edge that leads to it, which is then not driven.
void drop_idle_ends(const Network& network, const Journey& journey, Itinerary& route) {
  constexpr float kIdleMetres = 0.05f;
  const auto is_free = [](const Place& place) { return place.edge == kNoEdge && !place.heading; };
  Leg &first = route.legs.front(), &last = route.legs.back();
  if (is_free(journey.places.front()) && first.edges.size() > 1 &&
      metres_on(network, first, 0) < kIdleMetres) {
    first.edges.erase(first.edges.begin());
    first.from = snap_at(network, first.edges.front(), 0, first.from.distance);
  }
  if (is_free(journey.places.back()) && last.edges.size() > 1 && last.to.offset < kIdleMetres) {
    last.edges.pop_back();
    last.to = snap_at(network, last.edges.back(), network.length(last.edges.back()), last.to.distance);
  }
}

// The time of a route with via points is not the sum of those of its legs, as neither medians nor spreads add
// up. So each leg gets its share of the whole.
void share_out_duration(const Model& model, const timing::Leg& whole, timing::Basis basis, Itinerary& route) {
  route.legs.front().duration = route.duration;
  if (route.legs.size() == 1) return;
  const std::vector<float> seconds = model.times.edge_seconds(whole, basis);
  const Leg all = route.whole();
  std::size_t first = 0;
  for (Leg& leg : route.legs) {
    float sum = 0;
    for (std::size_t i = 0; i < leg.edges.size(); ++i)
      sum += seconds[first + i] * metres_on(*model.network, leg, i) /
             std::max(metres_on(*model.network, all, first + i), 1e-6f);
    first += leg.edges.size() - 1;
    const float share = sum / std::max(route.duration.median, 1e-6f);
    leg.duration = {share * route.duration.p10, sum, share * route.duration.p90};
  }
}

void measure(const Model& model, std::span<const Journey> journeys, timing::Basis basis,
             std::vector<Plans>& plans) {
  std::vector<Itinerary*> routes;
  std::vector<std::vector<Index>> edges;
  std::vector<timing::Leg> wholes;
  for (std::size_t i = 0; i < journeys.size(); ++i) {
    const Journey& journey = journeys[i];
    for (Itinerary& route : plans[i].routes) {
      drop_idle_ends(*model.network, journey, route);
      for (Leg& leg : route.legs) leg.length = metres_on(*model.network, leg);
      if (route.length() == 0) continue;
      routes.push_back(&route);
      wholes.push_back({edges.emplace_back(route.edges()), route.legs.front().from.offset,
                        route.legs.back().to.offset, journey.depart, journey.vehicle, journey.under_way});
    }
  }
  const std::vector<Duration> durations = model.times.of(wholes, basis);
  for (std::size_t i = 0; i < routes.size(); ++i) {
    routes[i]->duration = durations[i];
    share_out_duration(model, wholes[i], basis, *routes[i]);
  }
}

}  // namespace

std::vector<Plans> plan_journeys(const Model& model, std::span<const Journey> journeys,
                                 const PlanOptions& options) {
  if (std::ranges::any_of(journeys, [](const Journey& journey) { return journey.places.size() < 2; }))
    throw InputError("a journey needs two places or more");
  const Closures closures = options.all_closures(*model.network);
  std::vector<Plans> plans;
  if (options.method == Method::kLikeliest) {
    plans = set_courses(model, journeys, options.method, options.closures);
    ask_the_model(model, plans, options.k, options.closures);
    if (!options.use_corrections) bypass_corrections(model, journeys, closures, plans);
  } else {
    plans = set_courses(model, journeys, options.method, closures);
  }
  measure(model, journeys, options.basis(), plans);
  return plans;
}

Plans plan_journey(const Model& model, const Journey& journey, const PlanOptions& options) {
  const ThreadLimit alone(1);
  return std::move(plan_journeys(model, {&journey, 1}, options).front());
}

}  // namespace onward::routes
