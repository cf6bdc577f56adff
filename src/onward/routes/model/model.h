#pragma once

#include <memory>
#include <optional>
#include <string>

#include "onward/backend/device.h"
#include "onward/routes/data/grid.h"
#include "onward/routes/data/zones.h"
#include "onward/store/model_file.h"
#include "onward/timing/travel_times.h"
#include "onward/train/sketch.h"

namespace onward::routes {

// The least score of a flagged detour, for trips from some length on.
struct Threshold {
  float from_metres, score;
};

// What a model file holds. Queries only read it, so any number of threads may share one.
struct Model {
  Model(const Settings& settings, std::shared_ptr<const Network> roads, std::vector<std::uint32_t> counts,
        Zones destination_zones, std::vector<Index> known_edges, const Backend& backend);

  const Settings& settings() const { return rnn.settings(); }
  BatchBuilder batch_builder() const { return {settings(), turn_counts, features, rows}; }
  // What only some queries need, as Network::derived() has it.
  template <class T>
  const T& derived() const {
    return derived_.get<T>(*this);
  }

  std::shared_ptr<const Network> network;
  TurnCounts turn_counts;
  Features features;
  Zones zones;
  ZoneFacts zone_facts;
  TableRows rows;
  RouteRnn rnn;
  timing::TravelTimes times{network};
  std::optional<Grid> grid;           // If the network is made of cells.
  Jagged<Index> demand;               // The first and last edge of some whole training trips.
  std::vector<Threshold> thresholds;  // By rising length.
  std::string training = "{}";        // As JSON: the size of the data and the record of each epoch.
  TrainingSketch sketch;

 private:
  mutable Derived derived_;
};

Model load_model(const std::string& path, const Device& device = {});
ModelWriter to_file(const Model& model);
// The model as saving and loading it would give it: in the precision of queries, and not that of training.
Model for_queries(Model model, const Device& device = {});

// Matched trips or raw GPS, on the model's roads or cells.
TripInput open_trips(const Model& model, const table::Sources& sources, const TripOptions& options = {});

}  // namespace onward::routes
