#pragma once

#include <string>

#include "onward/backend/device.h"
#include "onward/sessions/data/items.h"
#include "onward/sessions/model/srgnn.h"
#include "onward/sessions/scoring/ledger.h"
#include "onward/sessions/scoring/scoring.h"
#include "onward/store/model_file.h"
#include "onward/train/sketch.h"

namespace onward::sessions {

// What a model file holds. To ask it questions, make a Recommender.
struct Model {
  Items items;
  SrGnn network;
  std::string training = "{}";  // As JSON: the size of the data and the record of each epoch.
  TrainingSketch sketch{};
  Scoring scoring{};
  Ledger ledger{};

  bool is_trained() const { return training != "{}"; }
};

Model load_model(const std::string& path, const Device& device = {});
ModelWriter to_file(const Model& model);
// The model as saving and loading it would give it: in the precision of queries, and not that of training.
Model for_queries(Model model, const Device& device = {});

}  // namespace onward::sessions
