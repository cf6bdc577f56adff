#include "onward/routes/likelihood.h"

#include <cmath>
#include <nlohmann/json.hpp>

#include "onward/network/workers.h"

namespace onward::routes {
namespace {

// Calls `visit(turn, logits, chosen)` on several threads. Turns count through all the trips.
void for_each_turn(const Model& model, const Jagged<Index>& trips, const Jagged<Hint>& hints,
                   const std::function<void(std::size_t, std::span<const float>, std::size_t)>& visit) {
  const std::vector<Part> parts = query_batches(trips);
  share_out(parts.size(), [&](Jobs& jobs) {
    BatchBuilder builder = model.batch_builder();
    while (const auto job = jobs.next()) {
      const std::size_t first = parts[*job].begin;
      builder.start();
      for (std::size_t row = first; row < parts[*job].end; ++row)
        builder.add({steps_of(trips[row]), trips[row].back(), hints.empty() ? Hints() : hints[row],
                     trips[row].back()});

      const Batch& batch = builder.batch();
      const std::span logits =
          model.rnn.logits(model.rnn.encode(model.rnn.query_tape(), batch), batch).value().values();
      for (std::size_t step = 0; step < batch.steps(); ++step) {
        visit(trips.offsets[first] - first + step,
              logits.subspan(batch.choices.offsets[step], batch.choices[step].size()), batch.chosen[step]);
      }
    }
  });
}

}  // namespace

Jagged<Verdict> follow(const Model& model, const Jagged<Index>& trips) {
  return follow(model, trips,
                model.settings().steered() ? hints_for(model.traffic, trips, Counted::kNo) : Jagged<Hint>());
}

Jagged<Verdict> follow(const Model& model, const Jagged<Index>& trips, const Jagged<Hint>& hints,
                       float scale) {
  Jagged<Verdict> verdicts = blank_verdicts(trips);
  for_each_turn(model, trips, hints,
                [&](std::size_t turn, std::span<const float> logits, std::size_t chosen) {
                  verdicts.values[turn] = judge(logits, chosen, scale);
                });
  return verdicts;
}

float best_logit_scale(const Model& model, const Jagged<Index>& trips, const Jagged<Hint>& hints) {
  constexpr std::array kScales{1.0f, 0.95f, 0.9f, 0.85f, 0.8f, 0.75f, 0.7f, 0.6f, 0.5f};
  std::vector verdicts(kScales.size(), blank_verdicts(trips).values);
  for_each_turn(model, trips, hints,
                [&](std::size_t turn, std::span<const float> logits, std::size_t chosen) {
                  for (std::size_t i = 0; i < kScales.size(); ++i)
                    verdicts[i][turn] = judge(logits, chosen, kScales[i]);
                });
  return kScales[std::ranges::min_element(verdicts, {}, total_surprise) - verdicts.begin()];
}

double total_surprise(std::span<const Verdict> verdicts) {
  double sum = 0;
  for (const Verdict verdict : verdicts) sum += verdict.surprise;
  return sum;
}

Jagged<Verdict> blank_verdicts(const Jagged<Index>& trips) {
  Jagged<Verdict> verdicts;
  for (std::size_t row = 1; row <= trips.size(); ++row) verdicts.offsets.push_back(trips.offsets[row] - row);
  verdicts.values.resize(verdicts.offsets.back());
  return verdicts;
}

Verdict judge(std::span<const float> logits, std::size_t chosen, float scale) {
  const float largest = *std::ranges::max_element(logits);
  float total = 0;
  for (const float logit : logits) total += std::exp(scale * (logit - largest));
  return {scale * (largest - logits[chosen]) + std::log(total),
          logits[chosen] == largest && std::ranges::count(logits, largest) == 1};
}

Json turn_figures(const Network& network, const Jagged<Index>& trips, const Jagged<Verdict>& verdicts) {
  double right = 0, junctions = 0, right_at_junctions = 0;
  for (std::size_t row = 0; row < trips.size(); ++row) {
    for (std::size_t i = 0; i < verdicts[row].size(); ++i) {
      const bool junction = network.successors()[trips[row][i]].size() > 1,
                 expected = verdicts[row][i].expected;
      right += expected;
      junctions += junction;
      right_at_junctions += junction && expected;
    }
  }
  return {{"nll_per_trip", total_surprise(verdicts.values) / trips.size()},
          {"accuracy", right / verdicts.values.size()},
          {"junction_accuracy", junctions > 0 ? right_at_junctions / junctions : 1}};
}

}  // namespace onward::routes
