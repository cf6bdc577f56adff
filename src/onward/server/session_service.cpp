#include <nlohmann/json.hpp>

#include "onward/server/models.h"
#include "onward/sessions/explain.h"
#include "onward/sessions/questions.h"

namespace onward::server {
namespace {

using Ids = std::vector<std::string>;

sessions::FilterLists filter_of(const Json& request) {
  sessions::FilterLists lists{.block = request.value("block", Ids())};
  if (request.contains("allow")) lists.allow = request["allow"].get<Ids>();
  if (request.contains("categories")) lists.keep_to(request["categories"]);
  return lists;
}

class SessionService final : public Service {
 public:
  SessionService(const std::string& path, const Device& device)
      : model_(sessions::load_model(path, device)), recommender_(model_) {}

  Json describe() const override { return {{"items", model_.items.size()}}; }

  Json answer(std::string_view query, const Json& request) const override {
    if (query == "explain") return explain(model_, request["items"].get<Ids>());
    if (query == "search")
      return search_.get([&] { return sessions::ItemSearch(model_.items); })
          .find(request["text"], request["k"]);
    return recommender_.to_json(recommender_.similar(
        request["item"], {request["k"], false, recommender_.filter(filter_of(request))}));
  }

  std::vector<Json> answer_all(std::string_view query, std::span<const Json* const> requests) const override {
    if (query != "recommend") return Service::answer_all(query, requests);
    std::vector<sessions::Question> questions;
    for (const Json* request : requests)
      questions.push_back(
          {request->at("items"), request->at("k"), request->at("exclude_seen"), filter_of(*request)});
    std::vector<Json> answers;
    for (const auto& [recommendation, error] : recommend_together(recommender_, std::move(questions)))
      answers.push_back(error.empty() ? recommender_.to_json(recommendation) : Json{{"error", error}});
    return answers;
  }

 private:
  sessions::Model model_;
  sessions::Recommender recommender_;
  Lazy<sessions::ItemSearch> search_;
};

}  // namespace

std::unique_ptr<Service> serve_sessions(const std::string& path, const Device& device) {
  return std::make_unique<SessionService>(path, device);
}

}  // namespace onward::server
