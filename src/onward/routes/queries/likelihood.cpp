#include "onward/routes/queries/likelihood.h"

#include <cmath>
#include <nlohmann/json.hpp>

#include "onward/base/jobs.h"

namespace onward::routes {
namespace {

// Calls `visit(turn, logits, chosen)` on several threads. Turns count through all the trips.
void for_each_turn(const Model& model, const Jagged<Index>& trips, const Jagged<PackedCost>& guidance,
                   const std::function<void(std::size_t, std::span<const float>, std::size_t)>& visit) {
  const std::vector<Part> parts = query_batches(trips, model.rnn.parameters().backend().batch_factor);
  share_out(parts.size(), [&](Jobs& jobs) {
    BatchBuilder builder = model.batch_builder();
    while (const auto job = jobs.next()) {
      const std::size_t first = parts[*job].begin;
      builder.start();
      for (std::size_t row = first; row < parts[*job].end; ++row)
        builder.add({steps_of(trips[row]), trips[row].back(), guidance.empty() ? Guidance() : guidance[row],
                     trips[row].back()});

      const Batch& batch = builder.batch();
      const std::span logits =
          model.rnn.logits(model.rnn.encode(model.rnn.query_tape(), batch), batch).read();
      for (std::size_t step = 0; step < batch.steps(); ++step) {
        visit(trips.offsets[first] - first + step,
              logits.subspan(batch.choices.offsets[step], batch.choices[step].size()), batch.chosen[step]);
      }
    }
  });
}

}  // namespace

Jagged<TurnScore> score_turns(const Model& model, const Jagged<Index>& trips) {
  return score_turns(model, trips,
                     model.settings().steered() ? guidance_for(model.turn_counts, trips, Counted::kNo)
                                                : Jagged<PackedCost>());
}

Jagged<TurnScore> score_turns(const Model& model, const Jagged<Index>& trips,
                              const Jagged<PackedCost>& guidance, float scale) {
  Jagged<TurnScore> turn_scores = blank_turn_scores(trips);
  for_each_turn(model, trips, guidance,
                [&](std::size_t turn, std::span<const float> logits, std::size_t chosen) {
                  turn_scores.values[turn] = score_turn(logits, chosen, scale);
                });
  return turn_scores;
}

float best_logit_scale(const Model& model, const Jagged<Index>& trips, const Jagged<PackedCost>& guidance) {
  constexpr std::array kScales{1.0f, 0.95f, 0.9f, 0.85f, 0.8f, 0.75f, 0.7f, 0.6f, 0.5f};
  std::vector turn_scores(kScales.size(), blank_turn_scores(trips).values);
  for_each_turn(model, trips, guidance,
                [&](std::size_t turn, std::span<const float> logits, std::size_t chosen) {
                  for (std::size_t i = 0; i < kScales.size(); ++i)
                    turn_scores[i][turn] = score_turn(logits, chosen, kScales[i]);
                });
  return kScales[std::ranges::min_element(turn_scores, {}, total_nll) - turn_scores.begin()];
}

double total_nll(std::span<const TurnScore> turn_scores) {
  double sum = 0;
  for (const TurnScore turn_score : turn_scores) sum += turn_score.nll;
  return sum;
}

Jagged<TurnScore> blank_turn_scores(const Jagged<Index>& trips) {
  Jagged<TurnScore> turn_scores;
  for (std::size_t row = 1; row <= trips.size(); ++row)
    turn_scores.offsets.push_back(trips.offsets[row] - row);
  turn_scores.values.resize(turn_scores.offsets.back());
  return turn_scores;
}

TurnScore score_turn(std::span<const float> logits, std::size_t chosen, float scale) {
  const float largest = *std::ranges::max_element(logits);
  float total = 0;
  for (const float logit : logits) total += std::exp(scale * (logit - largest));
  return {scale * (largest - logits[chosen]) + std::log(total),
          logits[chosen] == largest && std::ranges::count(logits, largest) == 1};
}

Json turn_figures(const Network& network, const Jagged<Index>& pieces, const Jagged<TurnScore>& turn_scores,
                  std::size_t trips) {
  double right = 0, junctions = 0, right_at_junctions = 0;
  for (std::size_t row = 0; row < pieces.size(); ++row) {
    for (std::size_t i = 0; i < turn_scores[row].size(); ++i) {
      const bool junction = network.successors()[pieces[row][i]].size() > 1,
                 expected = turn_scores[row][i].expected;
      right += expected;
      junctions += junction;
      right_at_junctions += junction && expected;
    }
  }
  return {{"nll_per_trip", total_nll(turn_scores.values) / trips},
          {"accuracy", right / turn_scores.values.size()},
          {"junction_accuracy", junctions > 0 ? right_at_junctions / junctions : 1}};
}

}  // namespace onward::routes
