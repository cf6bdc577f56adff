#pragma once

#include "onward/routes/model.h"

namespace onward::routes {

// What a model made of one turn of a trip.
struct Verdict {
  float surprise;  // −log of its probability, in nats.
  bool expected;   // It was likelier than every other turn.
};

// For each trip, a verdict on each turn, given the turns before it and the destination.
Jagged<Verdict> follow(const Model& model, const Jagged<Index>& trips);
// The same with hints made earlier, by hints_for(), and with the logits times `scale`.
Jagged<Verdict> follow(const Model& model, const Jagged<Index>& trips, const Jagged<Hint>& hints,
                       float scale = 1);

// The scale of the logits, from 1 down to a half, that makes these trips likeliest. A model that has learned
// its trips well plans well, but is too sure of itself on others.
float best_logit_scale(const Model& model, const Jagged<Index>& trips, const Jagged<Hint>& hints);

double total_surprise(std::span<const Verdict> verdicts);

// Room for a verdict on each turn of these trips.
Jagged<Verdict> blank_verdicts(const Jagged<Index>& trips);
// Of the turn at place `chosen` among some with these logits.
Verdict judge(std::span<const float> logits, std::size_t chosen, float scale = 1);

// nll_per_trip, accuracy and junction_accuracy.
Json turn_figures(const Network& network, const Jagged<Index>& trips, const Jagged<Verdict>& verdicts);

}  // namespace onward::routes
