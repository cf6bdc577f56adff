#pragma once

#include "onward/routes/model/model.h"

namespace onward::routes {

// What a model made of one turn of a trip.
struct TurnScore {
  float nll;      // −log of its probability, in nats.
  bool expected;  // It was likelier than every other turn.
};

// For each trip, a score for each turn, given the turns before it and the destination.
Jagged<TurnScore> score_turns(const Model& model, const Jagged<Index>& trips);
// The same with guidance made earlier, by guidance_for(), and with the logits times `scale`.
Jagged<TurnScore> score_turns(const Model& model, const Jagged<Index>& trips,
                              const Jagged<PackedCost>& guidance, float scale = 1);

// The scale of the logits, from 1 down to a half, that makes these trips likeliest. A model that has learned
// its trips well plans well, but is too sure of itself on others.
float best_logit_scale(const Model& model, const Jagged<Index>& trips, const Jagged<PackedCost>& guidance);

double total_nll(std::span<const TurnScore> turn_scores);

// Room for a score for each turn of these trips.
Jagged<TurnScore> blank_turn_scores(const Jagged<Index>& trips);
// Of the turn at place `chosen` among some with these logits.
TurnScore score_turn(std::span<const float> logits, std::size_t chosen, float scale = 1);

// nll_per_trip, accuracy and junction_accuracy, of so many whole trips in these pieces.
Json turn_figures(const Network& network, const Jagged<Index>& pieces, const Jagged<TurnScore>& turn_scores,
                  std::size_t trips);

}  // namespace onward::routes
