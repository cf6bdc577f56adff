#include "onward/queries/engine.h"

#include "onward/base/request_error.h"
#include "onward/queries/query.h"

namespace onward::queries {

Engine::Engine(sessions::Model model) {
  const auto kept = std::make_shared<const sessions::Model>(std::move(model));
  model_ = kept;
  recommender_ = std::make_unique<const sessions::Recommender>(*kept);
}

Engine::Engine(routes::Model model) {
  const auto kept = std::make_shared<const routes::Model>(std::move(model));
  model_ = kept;
  navigator_ = std::make_unique<const routes::Navigator>(*kept);
}

Engine Engine::load(const std::string& path, const Device& device) {
  if (ModelReader(path).kind() == "routes") return Engine(routes::load_model(path, device));
  return Engine(sessions::load_model(path, device));
}

Json Engine::ask(std::string_view name, const Json& request) const {
  const std::unique_ptr<Request> asked = query_named(name).make();
  read(asked->fields(), request);
  return to_json(asked->answer(*this));
}

Json Engine::to_json(Answer answer) const {
  if (answer.error) std::rethrow_exception(answer.error);
  if (!answer.ranking && !answer.routes) return std::move(answer.json);
  Json json = answer.ranking ? recommender().to_json(*answer.ranking) : navigator().describe(*answer.routes);
  if (!answer.json.is_null()) json.update(answer.json);
  return json;
}

Json Engine::describe() const {
  if (recommender_) return {{"items", recommender_->items().size()}};
  const routes::Model& model = navigator_->model();
  return {{"edges", model.network->edge_count()},
          {"has_geometry", model.network->has_geometry()},
          {"takes_destination", model.settings().destination},
          {"needs_destination", model.settings().needs_destination()},
          {"has_times", model.times.learned()},
          {"time_zone", model.times.zone().name()}};
}

const sessions::Recommender& Engine::recommender() const {
  if (!recommender_) throw RequestError(RequestError::kUnsupported, "this query needs a session model");
  return *recommender_;
}

const routes::Navigator& Engine::navigator() const {
  if (!navigator_) throw RequestError(RequestError::kUnsupported, "this query needs a route model");
  return *navigator_;
}

}  // namespace onward::queries
