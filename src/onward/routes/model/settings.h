#pragma once

#include <cstddef>
#include <string>

#include "onward/base/json.h"

namespace onward::routes {

// A recipe is a value of these. The defaults are the paper's, and what a model file that lacks a setting
// means. docs/route-models.md explains each.
struct Settings {
  std::string recipe = "paper";

  // The model.
  bool lpirnn = false;  // An output vector for each turn. CSSRNN has one for each edge.
  std::size_t dim = 400;
  std::size_t layers = 1;
  bool destination = true;         // The model is told where a trip ends,
  bool destination_id = true;      // by an embedding of that edge,
  bool destination_place = false;  // by its coordinates, or both.
  std::size_t guide_dim = 0;  // Of the layer that weighs what the graph says of each turn, or 0 for none.
  std::size_t zones = 0;      // How many clusters of destinations the model can predict.

  // The groups of features that a guided model sees. One that is added must default to false.
  bool place_features = true;
  bool road_features = true;
  bool count_features = true;
  bool bearing_features = true;
  bool length_features = true;
  bool habit_features = true;

  // Training.
  std::size_t epochs = 200;
  // Stop after so many epochs with no gain on validation trips, and keep the best. With 0, keep the last.
  std::size_t patience = 5;
  std::size_t batch = 50;
  bool group_by_length = true;  // Trips of like length share a batch, which makes a wide model faster.
  std::size_t seed = 1;
  double learning_rate = 1e-4;
  bool adam = false;       // With a warm-up and cosine decay. Otherwise clipped RMSProp at a constant rate.
  double table_rate = 1;   // With Adam, the share of the rate at which the vectors of edges and turns learn.
  bool calibrate = false;  // Soften the probabilities as far as that helps on validation trips.
  double dropout = 0.1;
  double id_dropout = 0;   // The share of trips that go without their destination's embedding.
  double blind_share = 0;  // The share of trips that an epoch repeats with the destination hidden.
  double validation_share = 0.05;
  double flagged_share = 0.03;  // Of validation trips, that the threshold for detours flags.

  bool guided() const { return guide_dim > 0; }
  // Whether the model is told how far each turn leads out of the way.
  bool steered() const { return guided() && destination; }
  bool needs_destination() const { return destination && blind_share == 0; }
};

// `changes` is an object of values that replace the recipe's.
Settings make_settings(const std::string& recipe, const Json& changes);
Settings change_settings(Settings settings, const Json& changes);
Json to_json(const Settings& settings);

}  // namespace onward::routes
