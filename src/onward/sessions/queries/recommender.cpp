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

Jagged<Scored> Recommender::rank(std::span<const SessionView> sessions, const Query& query,
                                 Pattern unwanted) const {
  const auto unwanted_by = [&](std::size_t i) {
    return unwanted.rows() > 0 ? unwanted[i] : std::span<const Index>();
  };
  std::vector<SessionView> known;
  Jagged<Index> left_out;
  for (std::size_t i = 0; i < sessions.size(); ++i) {
    if (sessions[i].empty()) continue;
    known.push_back(sessions[i]);
    if (query.exclude_seen) left_out.values.append_range(sessions[i].items());
    left_out.add_row(unwanted_by(i));
  }
  Jagged<Scored> ranked =
      known.empty() ? Jagged<Scored>() : rank_known(known, query.k, {left_out, query.filter.flags()});
  if (known.size() == sessions.size()) return ranked;

  Jagged<Scored> all;
  for (std::size_t i = 0, next = 0; i < sessions.size(); ++i)
    sessions[i].empty() ? add_popular(all, query, unwanted_by(i)) : all.add_row(ranked[next++]);
  return all;
}

Jagged<Scored> Recommender::rank_known(std::span<const SessionView> sessions, std::size_t k,
                                       RowFilter filter) const {
  const SrGnn& network = model_.network;
  const NetworkPass pass(network, index(network.item_encoder().has_unit_vectors()), sessions, filter);
  return model_.scoring.empty() ? pass.best(k) : model_.scoring.best(pass, items(), k);
}

void Recommender::add_popular(Jagged<Scored>& rankings, const Query& query,
                              std::span<const Index> unwanted) const {
  const std::vector<Scored>& ranked = popular_.get([&] {
    if (!model_.scoring.empty()) return model_.scoring.popular(items().size());
    const std::vector<std::size_t>& clicks = items().clicks;
    const double total = std::accumulate(clicks.begin(), clicks.end(), 0.0);
    std::vector<Scored> all;
    for (const Index item : by_popularity(clicks))
      all.push_back({item, static_cast<float>(clicks[item] / total)});
    return all;
  });
  std::size_t count = 0;
  for (auto item = ranked.begin(); item != ranked.end() && count < query.k; ++item) {
    if (!query.filter.allows(item->row) || std::ranges::contains(unwanted, item->row)) continue;
    rankings.values.push_back(*item);
    ++count;
  }
  rankings.end_row();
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
