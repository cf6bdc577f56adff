#include "onward/queries/sessions.h"

#include "onward/base/request_error.h"
#include "onward/queries/query.h"
#include "onward/sessions/queries/explain.h"
#include "onward/sessions/queries/questions.h"
#include "onward/table/text.h"

namespace onward::queries {
namespace {

std::vector<Answer> recommend(const Engine& engine, std::span<const Recommend* const> requests) {
  std::vector<sessions::Question> questions;
  questions.reserve(requests.size());
  std::vector<Answer> answers(requests.size());
  for (std::size_t i = 0; i < requests.size(); ++i) {
    const Recommend& request = *requests[i];
    try {
      sessions::Session session = request.events.of(request.items);
      questions.push_back({std::move(session.ids), request.k, request.exclude_seen, request.filter.lists(),
                           std::move(session.types), std::move(session.times)});
    } catch (const InputError&) {
      answers[i].error = std::current_exception();
    }
  }
  auto answer = answers.begin();
  for (auto& [ranking, error] : recommend_together(engine.recommender(), std::move(questions))) {
    while (answer->error) ++answer;
    *answer++ = {.ranking = std::move(ranking), .error = error};
  }
  return answers;
}

std::vector<Answer> recommend_all(const Engine& engine, Requests requests) {
  std::vector<const Recommend*> typed;
  typed.reserve(requests.size());
  for (const Request* request : requests)
    typed.push_back(&static_cast<const RequestOf<Recommend>*>(request)->query);
  return recommend(engine, typed);
}

// The command line gives them as one word with commas.
Ids one_for_each(const Ids& items, const Ids& given) {
  if (given.size() != 1 || items.size() < 2) return given;
  Ids parts;
  const std::string all = given[0] + ',';
  for (std::string_view rest = all; !rest.empty();)
    parts.emplace_back(table::trim(table::take_until(rest, ',')));
  return parts;
}

table::Time event_time(const std::string& text) {
  if (table::means_missing(text)) return table::kNotATime;
  if (const std::optional<table::Time> time = table::parse_time(text)) return *time;
  throw RequestError(RequestError::kBadValue, "the event time {} is neither ISO 8601 nor a number since 1970",
                     table::excerpt(text))
      .about("event_times");
}

Keys item_with(Keys figures) {
  figures.insert(figures.begin(), {"id", "string"});
  figures.insert(figures.end(), {{"title?", "string"}, {"category?", "string"}});
  return figures;
}

}  // namespace

sessions::Session EventDetails::of(const Ids& items) const {
  sessions::Session session{items, one_for_each(items, types)};
  for (std::string& type : session.types) {
    if (table::means_missing(type)) type.clear();
  }
  for (const std::string& time : one_for_each(items, times)) session.times.push_back(event_time(time));
  return session;
}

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
  return {.json = explain_events(engine.recommender().model(), events.of(items))};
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
      {"unknown_categories?", "string[]", "The categories that no item has, if there are any"},
      {"unknown_event_types?", "string[]",
       "The event types that the model has not learned, if there are any"}};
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
