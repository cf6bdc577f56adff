#pragma once

#include <memory>

#include "onward/sessions/model/model.h"
#include "onward/sessions/training/dataset.h"
#include "onward/train/loop.h"

namespace onward::sessions {

struct Trained {
  Model model;
  LoopTotals totals;

  Json summary() const;
};

struct FitOptions {
  Device device{};
  // A model to train further, which stays as it is. It is let go of once its weights are copied.
  std::shared_ptr<const Model> start{};
  std::string checkpoint{};  // See LoopSettings.
  // Sees the model between the epochs and the closing pass, while it has not learned the newest sessions.
  std::function<void(const Model&)> on_held_out{};
};

// Builds the catalogue, then a network for it, and trains that. The model is the same whatever was fitted to
// the dataset before. If ranks share the log, each calls this, and all get the same weights.
Trained fit(const Dataset& dataset, const Settings& settings, Monitor& monitor, FitOptions options = {});

// The settings for training a model further. `changes` may not touch its shape.
Settings continued_settings(const Model& previous, const Json& changes);

// The steps of one run apart, for a caller who wants the model before it learns. The first gives a model of
// the log's items with random weights, and the second a trained one with the log's new items added.
Model new_model(const clicks::Log& log, const std::string& recipe, const Json& changes, const Device& device);
Model continued_model(const Model& previous, const clicks::Log& log, const Json& changes,
                      const Device& device);
Trained train(Model model, const clicks::Log& log, const std::string& checkpoint, Monitor& monitor);

// About what share of the log's sessions the model has learned from, as TrainingSketch has it.
std::optional<double> learned_share(const Model& model, const clicks::Log& log);

}  // namespace onward::sessions
