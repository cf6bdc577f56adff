#include "onward/routes/destination.h"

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

  parallel_batches(beginnings.size(), 64, [&](Part part) {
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
    std::ranges::copy(shares.value().values(), probabilities[part.begin].data());
  });
  return probabilities;
}

Index central_destination(const Model& model, std::span<const float> probabilities) {
  const LocalPlane plane(model.network->end(model.zones.edges.front()));
  std::vector<Offset> places;
  for (const Index edge : model.zones.edges) places.push_back(plane(model.network->end(edge)));
  std::vector<double> errors(places.size());
  for (std::size_t a = 0; a < places.size(); ++a) {
    for (std::size_t b = 0; b < a; ++b) {
      const double apart = Offset{places[a].x - places[b].x, places[a].y - places[b].y}.length();
      errors[a] += probabilities[b] * apart;
      errors[b] += probabilities[a] * apart;
    }
  }
  return model.zones.edges[std::ranges::min_element(errors) - errors.begin()];
}

}  // namespace onward::routes
