#pragma once

#include "onward/sessions/data/batch.h"
#include "onward/sessions/model/item_encoder.h"

namespace onward::sessions {

// SR-GNN (Wu et al., AAAI 2019), and the additions that Settings can switch on.
class SrGnn {
 public:
  SrGnn(const Settings& settings, ItemShape items, const Backend& backend);
  // Of one that is not in training.
  explicit SrGnn(const SrGnn& other);
  SrGnn(SrGnn&&) = default;
  SrGnn& operator=(SrGnn&&) = default;

  void initialise();
  // Takes the weights of a network that may have fewer items and tokens, and another back end.
  void take_weights(const SrGnn& other);

  struct Output {
    Var items;             // A vector for each slot of the batch.
    Var sessions;          // Any other item scores the dot product of its vector with these.
    Var candidate_scores;  // Of the batch's candidates.
    Var attention;         // For each click, the weight of its node in the session's vector.
    Var mean_attention;    // With Settings::item_mean, that of its item as well.
  };
  Output forward(Tape& tape, const Batch& batch) const;

  // The mean cross-entropy, or this share's part of it. `corrections` has, for each sampled negative, −log of
  // its chance of being drawn. `parts` are those of the batch's items, if their vectors are apart.
  Var loss(Tape& tape, const Batch& batch, std::span<const float> corrections,
           const ItemParts& parts = {}) const;

  const Settings& settings() const { return settings_; }
  const Parameters& parameters() const { return parameters_; }
  const ItemEncoder& item_encoder() const { return item_encoder_; }
  ItemEncoder& item_encoder() { return item_encoder_; }
  float repeat_bias() const { return repeat_.bias->read()[0]; }
  void set_repeat_bias(float bias) { repeat_.bias->fill(bias); }

 private:
  // One direction of the session graph's edges.
  struct Direction {
    Linear layer;
    const Parameter* offset = nullptr;
  };

  Output forward_from(Var items, const Batch& batch) const;
  Var propagate(Var nodes, const Batch& batch) const;
  Var message(Var nodes, Pattern neighbours, const Direction& direction) const;

  Settings settings_;
  Parameters parameters_;
  ItemEncoder item_encoder_;
  Direction in_, out_;
  Linear input_gates_, state_gates_;
  Linear attend_last_, attend_click_, attention_, hybrid_;
  const Parameter *ages_ = nullptr, *visits_ = nullptr, *events_ = nullptr;
  Linear mean_attention_, repeat_;
};

}  // namespace onward::sessions
