#include "onward/queries/sessions.h"

#include "onward/queries/query.h"
#include "onward/sessions/queries/explain.h"
#include "onward/sessions/queries/questions.h"

namespace onward::queries {
namespace {

std::vector<Answer> recommend(const Engine& engine, std::span<const Recommend* const> requests) {
  std::vector<sessions::Question> questions;
  questions.reserve(requests.size());
  for (const Recommend* request : requests)
    questions.push_back({request->items, request->k, request->exclude_seen, request->filter.lists()});
  std::vector<Answer> answers;
  answers.reserve(requests.size());
  for (auto& [ranking, error] : recommend_together(engine.recommender(), std::move(questions)))
    answers.push_back({.ranking = std::move(ranking), .error = error});
  return answers;
}

std::vector<Answer> recommend_all(const Engine& engine, Requests requests) {
  std::vector<const Recommend*> typed;
  typed.reserve(requests.size());
  for (const Request* request : requests)
    typed.push_back(&static_cast<const RequestOf<Recommend>*>(request)->query);
  return recommend(engine, typed);
}

Keys item_with(Keys figures) {
  figures.insert(figures.begin(), {"id", "string"});
  figures.insert(figures.end(), {{"title?", "string"}, {"category?", "string"}});
  return figures;
}

}  // namespace

sessions::FilterLists Filter::lists() const {
  sessions::FilterLists lists{allow, block};
  if (categories) lists.keep_to(*categories);
  return lists;
}

Answer Recommend::answer(const Engine& engine) const {
  Answer answer = std::move(recommend(engine, std::array{this}).front());
  if (answer.error) std::rethrow_exception(answer.error);
  return answer;
}

sessions::Query Recommend::for_log(const Engine& engine) const {
  return {k, exclude_seen, engine.recommender().filter(filter.lists())};
}

Answer Similar::answer(const Engine& engine) const {
  const sessions::Recommender& recommender = engine.recommender();
  return {.ranking = recommender.similar(item, {k, false, recommender.filter(filter.lists())})};
}

Answer Explain::answer(const Engine& engine) const {
  return {.json = explain(engine.recommender().model(), items)};
}

Answer Search::answer(const Engine& engine) const { return {.json = engine.recommender().search(text, k)}; }

std::vector<Query> session_queries() {
  const Key unknown{"unknown", "string[]", "The session's ids that were skipped"};
  const Keys ranking{
      {"items", "object[]", "Best first", item_with({{"score", "number", "Higher is better"}})},
      unknown,
      {"fallback", "boolean", "No id of the session was known, so these are the popular items"},
      {"unknown_filter_ids?", "string[]",
       "The allowed or blocked ids that the model lacks, if there are any"},
      {"unknown_categories?", "string[]", "The categories that no item has, if there are any"}};
  const Keys click =
      item_with({{"attention", "number",
                  "The weight of the click's node in the session's vector. It has a sign, and no fixed sum"},
                 {"mean_attention?", "number",
                  "In the tuned recipe, the weight of the item's own vector. These sum to 1"}});
  return {
      {"recommend", "The likeliest next items of a session", make_request<Recommend>, ranking, recommend_all},
      {"similar", "The items most like one item, by the cosine of their vectors", make_request<Similar>,
       ranking},
      {"explain",
       "A session's graph and attention weights",
       make_request<Explain>,
       {{"clicks", "object[]", "The newest clicks, which are those that count", click},
        {"edges", "string[][]", "The graph, as pairs of ids"},
        unknown}},
      {"search",
       "Items by their id, title or category",
       make_request<Search>,
       {{"items", "object[]", "The most clicked first",
         item_with({{"clicks", "integer", "How often training saw it"}})}}}};
}

}  // namespace onward::queries
