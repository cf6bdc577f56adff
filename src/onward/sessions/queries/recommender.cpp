#include "onward/sessions/queries/recommender.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <numeric>

#include "onward/base/request_error.h"

namespace onward::sessions {

Recommender::Recommender(const Model& model) : model_(model) {
  index(model.network.item_encoder().has_unit_vectors());
}

const RowIndex& Recommender::index(bool unit_rows) const {
  return *indexes_[unit_rows].get([&] { return model_.network.item_encoder().index(unit_rows); });
}

ItemFilter Recommender::filter(const FilterLists& lists) const {
  if (lists.categories.empty()) return {items(), lists};
  return {items(), lists, &categories_.get([&] { return Categories(items()); })};
}

Recommendation Recommender::recommend(std::span<const std::string> ids, const Query& query) const {
  return recommend_after({{ids.begin(), ids.end()}}, query);
}

Recommendation Recommender::recommend_after(const Session& session, const Query& query) const {
  Recommendation answer;
  const clicks::Events events = known_events(items(), session, answer.unknown);
  const SessionView known(events, 0);
  answer.items = rank({&known, 1}, query).values;
  answer.fallback = known.empty();
  answer.unmatched = query.filter.unmatched();
  answer.unmatched.event_types = unknown_types(items(), session.types);
  return answer;
}

Jagged<Scored> Recommender::rank(std::span<const SessionView> sessions, const Query& query) const {
  std::vector<SessionView> known;
  std::ranges::copy_if(sessions, std::back_inserter(known),
                       [](SessionView session) { return !session.empty(); });
  Jagged<Scored> ranked = known.empty() ? Jagged<Scored>() : rank_known(known, query);
  if (known.size() == sessions.size()) return ranked;

  const std::vector<Scored> fallback = popular(query);
  Jagged<Scored> all;
  std::size_t next = 0;
  for (const SessionView session : sessions)
    all.add_row(session.empty() ? std::span(fallback) : ranked[next++]);
  return all;
}

Jagged<Scored> Recommender::rank_known(std::span<const SessionView> sessions, const Query& query) const {
  const SrGnn& network = model_.network;
  thread_local BatchBuilder builder;
  builder.start();
  for (const SessionView session : sessions) builder.add(network.settings(), session);
  const Batch& batch = builder.batch();
  const SrGnn::Output output = network.forward(Tape::for_queries(network.parameters().backend()), batch);

  // The batch's candidates have scores of their own, so the search leaves them out.
  Jagged<Index> left_out;
  for (std::size_t i = 0; i < sessions.size(); ++i) {
    left_out.add_row(query.exclude_seen ? sessions[i].items() : batch.excluded[i]);
    std::ranges::sort(left_out[i]);
  }
  Jagged<Scored> others = index(network.item_encoder().has_unit_vectors())
                              .top_k(output.sessions.value(), query.k, {left_out, query.filter.flags()});
  if (query.exclude_seen || batch.candidates.values.empty()) return others;

  Jagged<Scored> ranked;
  std::vector<Scored> own, merged;
  const float* score = output.candidate_scores.value().data;
  for (std::size_t i = 0; i < sessions.size(); ++i) {
    own.clear();
    merged.clear();
    for (const Index slot : batch.candidates[i]) own.push_back({batch.items[slot], *score++});
    std::erase_if(own, [&](const Scored& item) { return !query.filter.allows(item.row); });
    std::sort(own.begin(), own.end());
    std::merge(own.begin(), own.end(), others[i].begin(), others[i].end(), std::back_inserter(merged));
    ranked.add_row(std::span(merged).first(std::min(merged.size(), query.k)));
  }
  return ranked;
}

std::vector<Scored> Recommender::popular(const Query& query) const {
  const std::vector<Scored>& ranked = popular_.get([&] {
    const std::vector<std::size_t>& clicks = items().clicks;
    const double total = std::accumulate(clicks.begin(), clicks.end(), 0.0);
    std::vector<Scored> all;
    for (const Index item : by_popularity(clicks))
      all.push_back({item, static_cast<float>(clicks[item] / total)});
    return all;
  });
  std::vector<Scored> best;
  for (auto item = ranked.begin(); item != ranked.end() && best.size() < query.k; ++item) {
    if (query.filter.allows(item->row)) best.push_back(*item);
  }
  return best;
}

Recommendation Recommender::similar(const std::string& id, const Query& query) const {
  const std::optional<Index> item = items().ids.find(id);
  if (!item) throw RequestError(RequestError::kNotFound, "the model has no item '{}'", id).about("item");
  const std::vector<Index> itself{*item};
  Tape& tape = Tape::for_queries(model_.network.parameters().backend());
  const Var direction = normalise(model_.network.item_encoder().encode(tape, itself));
  return {index(true).top_k(direction.value(), query.k, {itself, query.filter.flags()}).values,
          {},
          false,
          query.filter.unmatched()};
}

Json Recommender::search(const std::string& text, std::size_t k) const {
  return search_.get([&] { return ItemSearch(items()); }).find(text, k);
}

Json Recommender::to_json(const Recommendation& recommendation) const {
  Json list = Json::array();
  for (const auto& [item, score] : recommendation.items)
    list.push_back(items().to_json(item, "score", score));
  Json answer{
      {"items", std::move(list)}, {"unknown", recommendation.unknown}, {"fallback", recommendation.fallback}};
  const auto& [ids, categories, event_types] = recommendation.unmatched;
  if (!ids.empty()) answer["unknown_filter_ids"] = ids;
  if (!categories.empty()) answer["unknown_categories"] = categories;
  if (!event_types.empty()) answer["unknown_event_types"] = event_types;
  return answer;
}

}  // namespace onward::sessions
