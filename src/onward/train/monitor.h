#pragma once

#include <cstddef>
#include <string>

#include "onward/base/json.h"

namespace onward {

struct Progress {
  std::string stage;  // Such as "epoch 2/6".
  double fraction;    // Of this stage.
  double loss;        // The mean for a transition, so far in this stage.
  double transitions_per_second;
  double seconds_left;  // In the whole run.
};

// Hears how training goes. A method may throw to stop it; the last checkpoint then stays.
class Monitor {
 public:
  virtual ~Monitor() = default;

  virtual void on_note(const std::string& /*message*/) {}
  virtual void on_step(const Progress& /*progress*/) {}
  // The record has "stage", "loss" and, unless nothing is held out from the stage, "validation".
  virtual void on_stage(const Json& /*record*/, double /*seconds*/) {}
};

}  // namespace onward
