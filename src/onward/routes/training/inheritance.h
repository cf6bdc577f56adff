#pragma once

#include <memory>

#include "onward/network/edge_map.h"
#include "onward/routes/model/model.h"

namespace onward::routes {

// What an earlier model has learned, restated for a network that may be a newer version of its map. All that
// concerns a road which is gone is left behind.
class Inheritance {
 public:
  // Refuses a network that has next to none of the model's roads. The network must outlive this.
  Inheritance(std::shared_ptr<const Model> previous, const Network& network);

  const Model& previous() const { return *previous_; }

  // Adds the earlier trips to counts by turn number.
  void add_turn_counts(std::span<std::uint32_t> counts) const;
  // As Model has them.
  Jagged<Index> demand() const;
  const Zones& zones() const { return zones_; }
  // The model must have the shape of the earlier one, and zones() if there are any. New roads keep the
  // vectors that they have.
  void give_weights(const Model& model) const;

  // How much was carried over, for the record of training.
  Json summary() const;

 private:
  // The new number of a turn between two old edges, if it can still be made.
  std::optional<Index> heir_of(Turn turn) const;
  double share_of_traffic() const;

  std::shared_ptr<const Model> previous_;
  const Network *old_, *now_;
  EdgeMap edges_;
  Zones zones_;
  std::vector<Index> old_zones_;  // For each of zones_, its number in the earlier model.
};

// For training a model further: its own settings with a shorter and gentler schedule, and then `changes`.
// Refuses those that its weights would not fit.
Settings continued_settings(const Model& previous, const Json& changes);

// How many trips a model has learned from, with those of the models that it went on from.
std::size_t trips_learned(const Model& model);

}  // namespace onward::routes
