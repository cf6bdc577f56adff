#pragma once

#include "onward/base/ranks.h"
#include "onward/nn/tape.h"

namespace onward {

// A default one is that of an empty batch.
struct StepLoss {
  Var loss{};
  std::size_t scaled_down_by = 1;  // The loss times this is in nats, over all the transitions.
  std::size_t transitions = 0;
};

// Keeps the losses of some steps on the device, so that no step waits for its own.
class LossTally {
 public:
  static constexpr std::size_t kMostSteps = 256;

  struct Sum {
    double nats = 0;
    std::size_t transitions = 0;
  };

  explicit LossTally(const Backend& backend) : backend_(backend), losses_(backend.matrix(kMostSteps, 1)) {}

  void add(StepLoss step);
  // Of the steps since the last call, on all ranks. Waits for them.
  Sum take(const Ranks& ranks);

 private:
  const Backend& backend_;
  OwnedMatrix losses_;
  std::vector<double> factors_;
  std::size_t transitions_ = 0;
};

}  // namespace onward
