#include "onward/sessions/model/model.h"

#include <nlohmann/json.hpp>

#include "onward/sessions/data/items_file.h"
#include "onward/train/settings.h"

namespace onward::sessions {
namespace {

constexpr const char* kKind = "sessions";
// Only a checkpoint has it, whose table holds the items' own rows.
constexpr const char* kVectorsInTraining = "items.vectors";

void put_together(SrGnn& network, const Items& items, ModelReader& file) {
  ItemFeatures features = features_of(items, nullptr);
  file.read(kVectorsInTraining, features.vectors);
  if (!features.vectors.empty() && features.vectors.size() != items.size() * items.vector_centre.size())
    file.refuse_as_damaged("its items and their vectors differ in number");
  network.item_encoder().add_features(features);
}

Model read_model(ModelReader& file, const Device& device) {
  file.expect_kind(kKind);
  Items items = read_items(file);

  const auto settings = load_settings<Settings>(file);
  SrGnn network(settings, items, backend_for(device, Work::kQueries));
  file.read(network.parameters());
  if (file.has_tensor(kVectorsInTraining)) put_together(network, items, file);
  Model model{std::move(items), std::move(network), file.description("training").dump()};
  model.sketch.read(file);
  model.scoring.read(file, model.items.size());
  model.ledger.read(file);
  return model;
}

}  // namespace

Model load_model(const std::string& path, const Device& device) {
  ModelReader file(path);
  return file.guarded([&] { return read_model(file, device); });
}

Model for_queries(Model model, const Device& device) {
  SrGnn network(model.network.settings(), model.items, backend_for(device, Work::kQueries));
  model.network.item_encoder().put_together();
  network.take_weights(model.network);
  model.network = std::move(network);
  return model;
}

ModelWriter to_file(const Model& model) {
  ModelWriter file(kKind);
  file.describe("model", "SR-GNN");
  file.describe("items", model.items.size());
  save_settings(file, model.network.settings());
  file.describe("training", Json::parse(model.training));
  add_to(file, model.items);
  if (const ItemFeatures* apart = model.network.item_encoder().features())
    file.add(kVectorsInTraining, apart->vectors);
  file.add(model.network.parameters());
  model.sketch.add_to(file);
  model.scoring.add_to(file);
  model.ledger.add_to(file);
  return file;
}

}  // namespace onward::sessions
