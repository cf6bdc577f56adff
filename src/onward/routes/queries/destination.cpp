#include "onward/routes/queries/destination.h"

#include <numeric>

#include "onward/base/parallel.h"

namespace onward::routes {

Jagged<float> zone_probabilities(const Model& model, const Jagged<Index>& beginnings) {
  const std::size_t zones = model.zones.edges.size();
  Jagged<float> probabilities;
  probabilities.values.resize(beginnings.size() * zones);
  for (std::size_t row = 1; row <= beginnings.size(); ++row) probabilities.offsets.push_back(row * zones);
  std::vector<Index> every_zone(zones);
  std::iota(every_zone.begin(), every_zone.end(), 0);

  const auto& reach = model.network->derived<Reach>();
  const std::vector<Part> parts = query_batches(beginnings, model.rnn.parameters().backend().batch_factor);
  parallel_tasks(parts.size(), [&](std::size_t job) {
    const Part part = parts[job];
    BatchBuilder builder = model.batch_builder();
    std::vector<Index> last_steps;
    Jagged<Index> candidates;
    for (std::size_t row = part.begin; row < part.end; ++row) {
      builder.add({beginnings[row]});
      last_steps.push_back(builder.batch().steps() - 1);
      candidates.add_row(every_zone);
    }
    const Var steps = gather(model.rnn.encode(model.rnn.query_tape(), builder.batch()), last_steps);
    const Var shares = softmax(model.rnn.zone_logits(steps, candidates, model.zone_facts), candidates);
    std::ranges::copy(shares.read(), probabilities[part.begin].data());
    for (std::size_t row = part.begin; row < part.end; ++row) {
      for (std::size_t zone = 0; zone < zones; ++zone) {
        if (!reach.leads(beginnings[row].back(), model.zones.edges[zone])) probabilities[row][zone] = 0;
      }
    }
  });
  return probabilities;
}

Index central_destination(const Model& model, std::span<const float> probabilities, Index now) {
  const LocalPlane plane(model.network->end(model.zones.edges.front()));
  std::vector<Offset> places;
  for (const Index edge : model.zones.edges) places.push_back(plane(model.network->end(edge)));
  std::vector<double> errors(places.size());
  for (std::size_t a = 0; a < places.size(); ++a) {
    for (std::size_t b = 0; b < a; ++b) {
      const double apart = (places[a] - places[b]).length();
      errors[a] += probabilities[b] * apart;
      errors[b] += probabilities[a] * apart;
    }
  }
  Index central = now;
  double least = kUnreached;
  for (std::size_t zone = 0; zone < errors.size(); ++zone) {
    if (probabilities[zone] == 0 || errors[zone] >= least) continue;
    central = model.zones.edges[zone];
    least = errors[zone];
  }
  return central;
}

Index likeliest_destination(const Model& model, std::span<const float> probabilities, Index now) {
  const auto likeliest = std::ranges::max_element(probabilities);
  return *likeliest > 0 ? model.zones.edges[likeliest - probabilities.begin()] : now;
}

}  // namespace onward::routes
