#pragma once

#include <cstddef>
#include <nlohmann/ordered_map.hpp>
#include <string>

#include "onward/base/json.h"

namespace onward {

struct Progress {
  std::string stage;    // Such as "epoch 2/6".
  double fraction = 0;  // Of this stage.
  double loss = 0;      // The mean for a transition, so far in this stage.
  double transitions_per_second = 0;
  double seconds_left = 0;  // In the whole run.
};

struct EpochResult {
  std::string stage;  // Such as "epoch 2/6".
  std::size_t epoch;  // From 1, or 0 for a closing pass.
  double loss;        // The mean for a transition.
  double seconds;     // 0 if the epoch came from a checkpoint.
  // Figures by name, such as "mrr@20" or "nll_per_trip". Empty if nothing is held out from the stage.
  nlohmann::ordered_map<std::string, double> validation{};
};

// Hears how training goes. A method may throw to abandon it; the last checkpoint then stays.
class Monitor {
 public:
  enum class Next { kGoOn, kStop };

  virtual ~Monitor() = default;

  virtual void on_note(const std::string& /*message*/) {}
  virtual void on_step(const Progress& /*progress*/) {}
  // After each epoch, and after a closing pass. kStop leaves out the remaining epochs, and the run then ends
  // as any other: with its best weights, its closing pass and a whole model.
  virtual Next on_epoch(const EpochResult& /*result*/) { return Next::kGoOn; }
};

}  // namespace onward
