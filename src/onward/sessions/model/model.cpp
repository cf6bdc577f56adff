#include "onward/sessions/model/model.h"

#include <nlohmann/json.hpp>

#include "onward/train/settings.h"

namespace onward::sessions {
namespace {

constexpr const char* kKind = "sessions";

Model read_model(ModelReader& file, const Device& device) {
  file.expect_kind(kKind);
  Items items;
  Texts ids;
  file.read("items.ids", ids);
  file.read("items.clicks", items.clicks);
  file.read("items.titles", items.titles);
  file.read("items.categories", items.categories);
  if (ids.empty() || ids.size() != items.clicks.size())
    file.refuse_as_damaged("its items and their counts differ in number");
  if (std::ranges::max(items.clicks) == 0) file.refuse_as_damaged("its items have no clicks");
  items.ids = Vocabulary(std::move(ids));

  const auto settings = load_settings<Settings>(file);
  SrGnn network(settings, items.size(), backend_for(device, Work::kQueries));
  file.read(network.parameters());
  TrainingSketch sketch;
  sketch.read(file);
  return {std::move(items), std::move(network), file.description("training").dump(), std::move(sketch)};
}

}  // namespace

Model load_model(const std::string& path, const Device& device) {
  ModelReader file(path);
  return file.guarded([&] { return read_model(file, device); });
}

Model for_queries(Model model, const Device& device) {
  SrGnn network(model.network.settings(), model.items.size(), backend_for(device, Work::kQueries));
  copy_values(model.network.parameters(), network.parameters());
  return {std::move(model.items), std::move(network), std::move(model.training), std::move(model.sketch)};
}

ModelWriter to_file(const Model& model) {
  ModelWriter file(kKind);
  file.describe("model", "SR-GNN");
  file.describe("items", model.items.size());
  save_settings(file, model.network.settings());
  file.describe("training", Json::parse(model.training));
  file.add("items.ids", model.items.ids.ids());
  file.add("items.clicks", model.items.clicks);
  file.add("items.titles", model.items.titles);
  file.add("items.categories", model.items.categories);
  file.add(model.network.parameters());
  model.sketch.add_to(file);
  return file;
}

}  // namespace onward::sessions
