#pragma once

#include "onward/nn/ops.h"
#include "onward/routes/data/batch.h"

namespace onward::routes {

// What the head over zones knows of each zone before training.
struct ZoneFacts {
  std::vector<float> places, log_shares;
};

// CSSRNN and LPIRNN (Wu et al., IJCAI 2017), with the additions of the tuned recipe. Training, evaluation and
// queries all run this one forward pass.
class RouteRnn {
 public:
  RouteRnn(const Settings& settings, const TableRows& rows, std::size_t zones, const Backend& backend);

  void initialise();
  // Changes the weights so that each logit of a turn is this many times as large.
  void scale_logits(float scale);
  const Settings& settings() const { return settings_; }
  const Parameters& parameters() const { return parameters_; }
  const Parameter& edge_embeddings() const { return *edges_; }
  Tape& query_tape() const { return Tape::for_queries(parameters_.backend()); }

  // A row for each step. Trips may carry on from a `state`: for each layer in turn, a row [h ; c] a trip.
  Var encode(Tape& tape, const Batch& batch, Matrix state = {}) const;
  // One for each choice.
  Var logits(Var steps, const Batch& batch) const;
  std::span<const float> probabilities(Tape& tape, const Batch& batch, Matrix state = {}) const {
    return softmax(logits(encode(tape, batch, state), batch), batch.choices).read();
  }

  // Summed over each trip and averaged over the batch. Any loss on zones goes on the tape beside it.
  Var loss(Tape& tape, const Batch& batch, const ZoneFacts& zones) const;

  // For each of some steps, a logit for each of its candidate zones.
  Var zone_logits(Var steps, const Jagged<Index>& candidates, const ZoneFacts& zones) const;

 private:
  Var first_context(Tape& tape, const Batch& batch, Var bias) const;
  Var zone_keys(Tape& tape, const ZoneFacts& zones) const;

  Settings settings_;
  bool shares_first_row_;
  Parameters parameters_;
  const Parameter *edges_, *destinations_ = nullptr, *outputs_, *output_biases_, *zones_ = nullptr;
  std::vector<Linear> layers_;
  Linear by_id_, by_place_, projection_;
  Linear step_features_, turn_features_, guide_context_, guide_output_;
  Linear zone_query_, zone_place_;
};

}  // namespace onward::routes
