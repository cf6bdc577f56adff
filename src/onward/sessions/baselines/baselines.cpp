#include "onward/sessions/baselines/baselines.h"

#include <nlohmann/json.hpp>

#include "onward/base/parallel.h"
#include "onward/sessions/baselines/session_knn.h"
#include "onward/sessions/data/events.h"
#include "onward/sessions/training/curriculum.h"
#include "onward/sessions/training/evaluate.h"

namespace onward::sessions {
namespace {

// Scores the items that may follow a session, which is not empty.
using Method = std::function<void(Tally& items, SessionView session)>;

Figures evaluate_method(const History& history, const Method& method, const clicks::Events& sessions) {
  const Ranker ranker = [&](std::span<const SessionView> prefixes, std::size_t k) {
    thread_local Tally items;
    Jagged<Scored> rankings;
    for (const SessionView prefix : prefixes) {
      items.restart(history.item_count());
      if (!prefix.empty()) method(items, prefix);
      rankings.add_row(history.rank(items, k));
    }
    return rankings;
  };
  std::vector<std::size_t> clicks(history.item_count());
  for (Index item = 0; item < clicks.size(); ++item) clicks[item] = history.clicks_on(item).size();
  return evaluate(ranker, clicks, sessions);
}

// What followed the last item, weighted by 1 / distance. That is worked out once for each item of the
// sessions.
Method sequential_rules(const History& history, const Jagged<Index>& sessions) {
  constexpr std::size_t kReach = 10, kRecentClicks = 10'000;
  std::vector<bool> asked(history.item_count());
  for (const Index item : sessions.values) {
    if (item < asked.size()) asked[item] = true;
  }
  std::vector<std::vector<Scored>> rules(asked.size());
  parallel_tasks(rules.size(), [&](std::size_t item) {
    if (!asked[item]) return;
    thread_local Tally items;
    items.restart(history.item_count());
    const std::span<const History::Click> clicks = history.clicks_on(item);
    for (const History::Click& click : clicks.last(std::min(clicks.size(), kRecentClicks))) {
      const std::span<const Index> later = history.session(click.session).subspan(click.position + 1);
      for (std::size_t i = 0; i < std::min(later.size(), kReach); ++i) items.add(later[i], 1.0f / (i + 1));
    }
    for (const Scored& best : history.rank(items, kCutOff + 1)) {
      if (items.has(best.row)) rules[item].push_back({best.row, items.sum(best.row)});
    }
  });
  return [rules = std::move(rules)](Tally& items, SessionView session) {
    for (const auto& [item, sum] : rules[session.items().back()]) items.add(item, sum);
  };
}

Method session_knn(const History& history, KnnSettings settings) {
  return [&history, settings](Tally& items, SessionView session) {
    tally_neighbours(items, history, settings, session);
  };
}

KnnSettings choose_knn_settings(const clicks::Log& log) {
  const HoldOut split(log.sessions);
  if (split.newest == 0) return {};
  const History older(log.sessions, split.first_held_out, log.items.size());
  return tune_knn([&](const KnnSettings& settings) {
    const Accuracy accuracy = evaluate_method(older, session_knn(older, settings), split.newest_sessions).all;
    return accuracy.recall + accuracy.mrr;
  });
}

}  // namespace

Json evaluate_baselines(const clicks::Log& training, const clicks::Log& test) {
  const KnnSettings settings = choose_knn_settings(training);
  const History history(training.sessions, training.sessions.size(), training.items.size());
  const clicks::Events sessions = renumber(test.sessions, test.items, training.items);
  const auto figures = [&](const Method& method) {
    return to_json(evaluate_method(history, method, sessions));
  };
  Json result{{"popularity", figures([](Tally&, SessionView) {})},
              {"sequential_rules", figures(sequential_rules(history, sessions))},
              {"session_knn", figures(session_knn(history, settings))}};
  result["session_knn"]["settings"] = to_json(settings);
  return result;
}

Json evaluate_held_out(const Model& model, const clicks::Log& log) {
  HoldOut split(log.sessions);
  clicks::Log older, newest;
  older.items = newest.items = log.items;
  for (Index session = 0; session < split.first_held_out; ++session)
    add_session(older.sessions, log.sessions, session);
  newest.sessions = std::move(split.newest_sessions);

  // Popularity as the baselines know it, so that each band holds the same examples for all.
  std::vector<std::size_t> clicks(model.items.size());
  const std::vector<Index> numbers = numbers_in(model.items.ids, log.items);
  for (const Index item : older.sessions.values) ++clicks[numbers[item]];
  const Recommender recommender(model);
  const Ranker ranker = [&](std::span<const SessionView> prefixes, std::size_t k) {
    return recommender.rank(prefixes, {.k = k});
  };
  Json figures = to_json(evaluate(ranker, clicks, renumber(newest.sessions, log, model.items)));
  figures["baselines"] = evaluate_baselines(older, newest);
  return figures;
}

}  // namespace onward::sessions
