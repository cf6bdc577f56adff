#pragma once

#include "onward/routes/model/model.h"
#include "onward/routes/training/dataset.h"
#include "onward/train/loop.h"

namespace onward::routes {

struct TrainOptions {
  Settings settings;
  Device device{};
  std::optional<Grid> grid{};  // For train(), as prepare() takes it.
  std::string embeddings{};    // A table of vectors for the edges to start from.
  std::string checkpoint{};    // See LoopSettings.
  double checkpoint_seconds = 30;
  std::string time_zone{};  // Whose hours and weekdays travel time goes by. Empty for UTC.
  // Sees the finished model before the validation trips, if there are any, join its counts.
  std::function<void(const Model&, const Trips& training, const Trips& validation)> on_held_out{};
};

struct Trained {
  Model model;
  LoopTotals totals;
  double guidance_seconds, travel_time_seconds = 0;

  Json summary() const;
};

// Trains a new model. It is the same whatever was fitted to the dataset before.
Trained fit(const Dataset& dataset, const TrainOptions& options, Monitor& monitor);
Trained fit(const Dataset& dataset, const Settings& settings, Monitor& monitor);

// prepare() and fit(), for one run.
Trained train(std::shared_ptr<const Network> network, const Trips& trips, const TrainOptions& options,
              Monitor& monitor);

// About what share of the trips the model has learned from, as TrainingSketch has it.
std::optional<double> learned_share(const Model& model, const Trips& trips);

}  // namespace onward::routes
