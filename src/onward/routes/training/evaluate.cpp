#include "onward/routes/training/evaluate.h"

#include <nlohmann/json.hpp>
#include <unordered_map>

#include "onward/base/jobs.h"
#include "onward/routes/queries/destination.h"
#include "onward/routes/queries/likelihood.h"
#include "onward/routes/queries/plan.h"

namespace onward::routes {
namespace {

using Routes = std::vector<std::vector<Index>>;

std::vector<Index> distinct_edges(Route route) {
  std::vector<Index> edges(route.begin(), route.end());
  std::ranges::sort(edges);
  edges.erase(std::unique(edges.begin(), edges.end()), edges.end());
  return edges;
}

Json route_figures(const Network& network, const Routes& planned, const Jagged<Index>& trips) {
  double f1 = 0, arrived = 0;
  for (std::size_t row = 0; row < trips.size(); ++row) {
    f1 += route_f1(network, planned[row], trips[row]);
    arrived += !planned[row].empty() && planned[row].back() == trips[row].back();
  }
  return {{"route_f1", f1 / trips.size()}, {"arrived", arrived / trips.size()}};
}

// The mean metres from where `guess(beginnings)` says that trips end to where they do, at three stages.
template <class Guess>
Json destination_errors(const Network& network, const Jagged<Index>& trips, const Guess& guess) {
  Json errors;
  for (const std::size_t percent : {30, 50, 70}) {
    Jagged<Index> beginnings;
    for (std::size_t row = 0; row < trips.size(); ++row)
      beginnings.add_row(trips[row].first(std::max<std::size_t>(1, trips[row].size() * percent / 100)));
    const std::vector<Index> guesses = guess(beginnings);
    double sum = 0;
    for (std::size_t row = 0; row < trips.size(); ++row)
      sum += distance(network.end(guesses[row]), network.end(trips[row].back()));
    errors[fmt::format("{}%", percent)] = sum / trips.size();
  }
  return errors;
}

template <class Pick>
Json model_destination_errors(const Model& model, const Jagged<Index>& trips, const Pick& pick) {
  return destination_errors(*model.network, trips, [&](const Jagged<Index>& beginnings) {
    const Jagged<float> probabilities = zone_probabilities(model, beginnings);
    std::vector<Index> guesses(trips.size());
    parallel_tasks(trips.size(), [&](std::size_t row) {
      guesses[row] = pick(model, probabilities[row], beginnings[row].back());
    });
    return guesses;
  });
}

// Add-one counts of each turn, given the one or two edges before it.
Json ngram_figures(const Network& network, std::size_t order, const Jagged<Index>& training,
                   const Jagged<Index>& trips) {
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
  return turn_figures(network, trips, turn_scores);
}

Json cheapest_path_figures(const Network& network, const std::vector<float>& costs,
                           const Jagged<Index>& trips) {
  Routes routes(trips.size());
  share_out(trips.size(), [&](Jobs& jobs) {
    BackwardDijkstra remaining(network, costs);
    while (const auto row = jobs.next()) {
      remaining.aim(trips[*row].back());
      routes[*row] = remaining.route_from(trips[*row].front());
    }
  });
  return route_figures(network, routes, trips);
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

}  // namespace

double route_f1(const Network& network, Route planned, Route driven) {
  const std::vector<Index> a = distinct_edges(planned), b = distinct_edges(driven);
  std::vector<Index> both;
  std::ranges::set_intersection(a, b, std::back_inserter(both));
  const double total = network.length(a) + network.length(b);
  return total > 0 ? 2 * network.length(both) / total : a == b;
}

Json evaluate(const Model& model, const Jagged<Index>& trips) {
  Json figures{{"trips", trips.size()}, {"transitions", trips.values.size() - trips.size()}};
  figures.update(turn_figures(*model.network, trips, score_turns(model, trips)));

  Routes routes;
  double fallbacks = 0;
  for (std::vector<Plan>& plans : plan_routes(model, ends_of(trips), 1)) {
    fallbacks += plans.at(0).fallback;
    routes.push_back(std::move(plans[0].edges));
  }
  figures.update(route_figures(*model.network, routes, trips));
  figures["fallback"] = fallbacks / trips.size();

  if (model.zones.edges.empty() || !model.network->has_geometry()) return figures;
  figures["destination_error_m"] = model_destination_errors(model, trips, central_destination);
  figures["likeliest_destination_error_m"] = model_destination_errors(model, trips, likeliest_destination);
  return figures;
}

Json evaluate_baselines(const Network& network, const Jagged<Index>& training, const Jagged<Index>& trips) {
  const TurnCounts turn_counts(network, count_turns(network, training));
  std::vector<float> lengths;
  for (const Index next : network.successors().values)
    lengths.push_back(network.length(next) / turn_counts.mean_length());
  Json baselines{{"bigram", ngram_figures(network, 2, training, trips)},
                 {"trigram", ngram_figures(network, 3, training, trips)},
                 {"shortest_path", cheapest_path_figures(network, lengths, trips)},
                 {"markov_path", cheapest_path_figures(network, markov_costs(turn_counts), trips)}};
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

}  // namespace onward::routes
