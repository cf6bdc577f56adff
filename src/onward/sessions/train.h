#pragma once

#include "onward/clicks/log.h"
#include "onward/sessions/model.h"
#include "onward/train/loop.h"

namespace onward::sessions {

// A model of the log's items with random weights. `changes` replace the recipe's settings.
Model new_model(const clicks::Log& log, const std::string& recipe, const Json& changes, const Device& device);

// A trained model with the log's new items added, to learn more from. `changes` replace its training
// settings.
Model continued_model(const Model& previous, const clicks::Log& log, const Json& changes,
                      const Device& device);

struct Trained {
  Model model;
  LoopTotals totals;

  Json summary() const;
};

// Sees the model between the epochs and the closing pass, while it has not learned the newest sessions.
using OnHeldOut = std::function<void(const Model&)>;

// LoopSettings explains `checkpoint`. If ranks share the log, each calls this, and all get the same model.
Trained train(Model model, const clicks::Log& log, const std::string& checkpoint, Monitor& monitor,
              const OnHeldOut& on_held_out = {});

// About what share of the log's sessions the model has learned from, as TrainingSketch has it.
std::optional<double> learned_share(const Model& model, const clicks::Log& log);

}  // namespace onward::sessions
