#include "onward/routes/training/evaluate.h"

#include <nlohmann/json.hpp>
#include <unordered_map>

#include "onward/base/jobs.h"
#include "onward/routes/queries/destination.h"
#include "onward/routes/queries/likelihood.h"
#include "onward/routes/queries/plan.h"

namespace onward::routes {
namespace {

// The first route of each, as one leg. It has no edges if there is none.
std::vector<Leg> best_routes(const std::vector<Plans>& plans) {
  std::vector<Leg> routes;
  routes.reserve(plans.size());
  for (const Plans& found : plans) routes.push_back(found.refusal ? Leg() : found.routes.front().whole());
  return routes;
}

// Raw GPS gets the plans that a user would. Matched trips may start and end on corrections.
PlanOptions options_for(const TestTrips& trips, Method method) {
  return {.use_corrections = !trips.has_traces(), .method = method};
}

// The mean metres from where `guess(beginnings)` says that trips end to where they do, at three stages.
template <class Guess>
Json destination_errors(const Network& network, const TestTrips& trips, const Guess& guess) {
  const std::vector<Index> destinations = trips.destinations();
  Json errors = Json::object();
  for (const std::size_t percent : {30, 50, 70}) {
    if (destinations.empty()) break;
    const std::vector<Index> guesses = guess(trips.beginnings(percent));
    double sum = 0;
    for (std::size_t row = 0; row < guesses.size(); ++row)
      sum += distance(network.end(guesses[row]), network.end(destinations[row]));
    errors[fmt::format("{}%", percent)] = sum / guesses.size();
  }
  return errors;
}

template <class Pick>
Json model_destination_errors(const Model& model, const TestTrips& trips, const Pick& pick) {
  return destination_errors(*model.network, trips, [&](const Jagged<Index>& beginnings) {
    const Jagged<float> probabilities = zone_probabilities(model, beginnings);
    std::vector<Index> guesses(beginnings.size());
    parallel_tasks(guesses.size(), [&](std::size_t row) {
      guesses[row] = pick(model, probabilities[row], beginnings[row].back());
    });
    return guesses;
  });
}

// Add-one counts of each turn, given the one or two edges before it.
Json ngram_figures(const Network& network, std::size_t order, const Jagged<Index>& training,
                   const TestTrips& test) {
  const Jagged<Index>& trips = test.pieces();
  const auto key = [&](Route trip, std::size_t i, Index next) {
    const std::uint64_t before = order > 2 && i > 0 ? trip[i - 1] : kNoEdge;
    return before << 32 | network.find_turn(trip[i], next).value();
  };
  std::unordered_map<std::uint64_t, std::size_t> counts;
  for (std::size_t row = 0; row < training.size(); ++row) {
    for (std::size_t i = 0; i + 1 < training[row].size(); ++i)
      ++counts[key(training[row], i, training[row][i + 1])];
  }
  Jagged<TurnScore> turn_scores = blank_turn_scores(trips);
  std::vector<float> logits;
  for (std::size_t row = 0; row < trips.size(); ++row) {
    for (std::size_t i = 0; i + 1 < trips[row].size(); ++i) {
      const Route turns = network.successors()[trips[row][i]];
      logits.clear();
      for (const Index next : turns) logits.push_back(std::log(1.0f + counts[key(trips[row], i, next)]));
      turn_scores[row][i] = score_turn(logits, std::ranges::find(turns, trips[row][i + 1]) - turns.begin());
    }
  }
  return turn_figures(network, trips, turn_scores, test.size());
}

// Between the ends of these routes. One that ends on its first edge stays as it is.
std::vector<Leg> cheapest_paths(const Network& network, const std::vector<float>& costs,
                                const Closures& closures, std::vector<Leg> routes) {
  share_out(routes.size(), [&](Jobs& jobs) {
    BackwardDijkstra remaining(network, costs, closures);
    while (const auto row = jobs.next()) {
      Leg& route = routes[*row];
      if (route.from.edge == route.to.edge) continue;
      remaining.aim(route.to.edge);
      route.edges = remaining.route_from(route.from.edge);
    }
  });
  return routes;
}

// −log of each turn's add-one bigram probability.
std::vector<float> markov_costs(const TurnCounts& turn_counts) {
  const Network& network = turn_counts.network();
  std::vector<float> costs;
  for (Index edge = 0; edge < network.edge_count(); ++edge) {
    const std::size_t turns = network.successors()[edge].size();
    for (std::size_t i = 0; i < turns; ++i)
      costs.push_back(
          std::log((turn_counts.departures(edge) + turns) / (turn_counts.counts()[costs.size()] + 1.0)));
  }
  return costs;
}

// For each edge, where most of the trips along it ended. One that no trip used stands for itself.
std::vector<Index> commonest_destinations(const Network& network, const Jagged<Index>& training) {
  Jagged<Index> destinations;
  group_into(destinations, network.edge_count(), [&](const auto& put) {
    for (std::size_t row = 0; row < training.size(); ++row) {
      for (const Index edge : steps_of(training[row])) put(edge, training[row].back());
    }
  });
  std::vector<Index> commonest(network.edge_count()), counts(network.edge_count());
  for (Index edge = 0; edge < network.edge_count(); ++edge) {
    commonest[edge] = edge;
    for (const Index destination : destinations[edge]) {
      if (++counts[destination] > counts[commonest[edge]]) commonest[edge] = destination;
    }
    for (const Index destination : destinations[edge]) counts[destination] = 0;
  }
  return commonest;
}

Json baseline_figures(const Network& network, const Jagged<Index>& training, const TestTrips& trips,
                      const std::vector<Leg>& ends) {
  const Closures closures = options_for(trips, Method::kUsual).all_closures(network);
  const auto figures_by = [&](const std::vector<float>& costs) {
    return trips.route_figures(network, cheapest_paths(network, costs, closures, ends));
  };
  const TurnCounts turn_counts(network, count_turns(network, training));
  std::vector<float> lengths;
  for (const Index next : network.successors().values)
    lengths.push_back(network.length(next) / turn_counts.mean_length());
  Json baselines{{"bigram", ngram_figures(network, 2, training, trips)},
                 {"trigram", ngram_figures(network, 3, training, trips)},
                 {"shortest_path", figures_by(lengths)},
                 {"markov_path", figures_by(markov_costs(turn_counts))}};
  if (!network.has_geometry()) return baselines;
  const std::vector<Index> commonest = commonest_destinations(network, training);
  baselines["commonest_destination"]["destination_error_m"] =
      destination_errors(network, trips, [&](const Jagged<Index>& beginnings) {
        std::vector<Index> guesses(beginnings.size());
        for (std::size_t row = 0; row < guesses.size(); ++row)
          guesses[row] = commonest[beginnings[row].back()];
        return guesses;
      });
  return baselines;
}

}  // namespace

Json evaluate(const Model& model, const TestTrips& trips) {
  const Network& network = *model.network;
  const Jagged<Index>& pieces = trips.pieces();
  Json figures{{"trips", trips.size()},
               {"pieces", pieces.size()},
               {"transitions", pieces.values.size() - pieces.size()}};
  figures.update(turn_figures(network, pieces, score_turns(model, pieces), trips.size()));

  const std::vector<Journey> journeys = trips.journeys();
  const std::vector<Plans> plans = plan_journeys(model, journeys, options_for(trips, Method::kLikeliest));
  figures.update(trips.route_figures(network, best_routes(plans)));
  const auto is_fallback = [](const Plans& found) { return !found.refusal && found.routes.front().fallback; };
  figures["fallback"] = static_cast<double>(std::ranges::count_if(plans, is_fallback)) / plans.size();
  if (trips.has_traces() && !network.corrections().empty()) {
    figures["with_corrections"] =
        trips.route_figures(network, best_routes(plan_journeys(model, journeys, {.use_corrections = true})));
  }

  if (model.zones.edges.empty() || !network.has_geometry()) return figures;
  figures["destination_error_m"] = model_destination_errors(model, trips, central_destination);
  figures["likeliest_destination_error_m"] = model_destination_errors(model, trips, likeliest_destination);
  return figures;
}

Json evaluate_baselines(const Model& model, const Jagged<Index>& training, const TestTrips& trips) {
  const auto usual = plan_journeys(model, trips.journeys(), options_for(trips, Method::kUsual));
  return baseline_figures(*model.network, training, trips, best_routes(usual));
}

Json evaluate_baselines(const Network& network, const Jagged<Index>& training, const Jagged<Index>& trips) {
  std::vector<Leg> ends;
  for (const Ends pair : ends_of(trips)) ends.push_back({{pair.origin}, {pair.destination}, {pair.origin}});
  return baseline_figures(network, training, trips, ends);
}

}  // namespace onward::routes
