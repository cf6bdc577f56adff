#include "onward/queries/query.h"

#include "onward/base/request_error.h"
#include "onward/queries/fleet.h"

namespace onward::queries {

std::vector<Answer> Query::answer_all(const Engine& engine, Requests requests) const {
  if (answer_together != nullptr) return answer_together(engine, requests);
  std::vector<Answer> answers;
  for (const Request* request : requests) {
    try {
      answers.push_back(request->answer(engine));
    } catch (const InputError&) {
      answers.push_back({.error = std::current_exception()});
    }
  }
  return answers;
}

std::span<const Query> all_queries() {
  static const std::vector<Query> all = [] {
    std::vector<Query> queries;
    for (const Query& query : session_queries()) queries.emplace_back(query).kind = "sessions";
    for (const Query& query : route_queries()) queries.emplace_back(query).kind = "routes";
    for (const Query& query : fleet_queries()) queries.emplace_back(query).kind = "routes";
    return queries;
  }();
  return all;
}

const Query& query_named(std::string_view name) {
  for (const Query& query : all_queries()) {
    if (query.name == name) return query;
  }
  throw RequestError(RequestError::kNotFound, "there is no query '{}'", name);
}

}  // namespace onward::queries
