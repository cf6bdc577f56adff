#pragma once

#include "onward/nn/tape.h"

namespace onward {

// Moves parameters against their gradients. A table that was only looked up moves in those rows alone, so
// a step's cost does not grow with the table.
class Optimiser {
 public:
  virtual ~Optimiser() = default;

  // `number` counts the steps of the whole run from 1.
  virtual void step(std::span<const ParameterGradient> gradients, float rate, std::size_t number) = 0;
  // All that a checkpoint must keep.
  virtual const Parameters& state() const = 0;
};

// The share of the highest learning rate when a share `progress` of training is done: a short warm-up, then
// cosine decay.
double warm_cosine(double progress);

struct AdamSettings {
  float beta1 = 0.9f, beta2 = 0.999f, epsilon = 1e-8f;
  float l2 = 0;           // Times the weight, added to every gradient.
  float lookup_rate = 1;  // Times the rate, for tables that are only looked up.
};

class Adam final : public Optimiser {
 public:
  Adam(const Parameters& parameters, AdamSettings settings);

  void step(std::span<const ParameterGradient> gradients, float rate, std::size_t number) override;
  const Parameters& state() const override { return moments_; }

  // The running mean of a parameter's gradient.
  Matrix mean_of(const Parameter& parameter) const { return states_[parameter.number].mean; }

 private:
  AdamSettings settings_;
  Parameters moments_;
  std::vector<AdamState> states_;
};

struct RmsPropSettings {
  float decay = 0.9f, epsilon = 1e-10f;
  float largest_norm = 1;  // Of all gradients together, which are scaled down to it.
};

// As TensorFlow has it: the mean square starts at 1, and epsilon is inside the root.
class RmsProp final : public Optimiser {
 public:
  RmsProp(const Parameters& parameters, RmsPropSettings settings);

  void step(std::span<const ParameterGradient> gradients, float rate, std::size_t number) override;
  const Parameters& state() const override { return squares_; }

 private:
  RmsPropSettings settings_;
  Parameters squares_;
  OwnedMatrix square_norms_;  // Of each gradient of a step.
};

}  // namespace onward
