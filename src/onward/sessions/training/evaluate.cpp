#include "onward/sessions/training/evaluate.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>

#include "onward/base/error.h"
#include "onward/base/parallel.h"

namespace onward::sessions {
namespace {

struct Trial {
  Index session, target;
  Index clicks, known_clicks;  // Before the target.
  bool repeat;
  std::uint8_t rank = 0;  // From 1, or 0 for a miss.
};

std::vector<Trial> list_trials(const Jagged<Index>& sessions, std::size_t item_count) {
  std::vector<Trial> trials;
  std::vector<Index> last_seen_in;  // For each item, a session counted from 1.
  for (Index session = 0; session < sessions.size(); ++session) {
    Index known = 0;
    for (std::size_t i = 0; i < sessions[session].size(); ++i) {
      const Index item = sessions[session][i];
      if (item >= last_seen_in.size()) last_seen_in.resize(item + 1);
      if (i > 0)
        trials.push_back({session, item, static_cast<Index>(i), known, last_seen_in[item] == session + 1});
      last_seen_in[item] = session + 1;
      known += item < item_count ? 1 : 0;
    }
  }
  return trials;
}

// The ranking has one item more than counts, which shows a tie across the cut.
std::uint8_t rank_of(Index target, std::span<const Scored> ranking) {
  const auto found = std::ranges::find(ranking, target, &Scored::row);
  if (found == ranking.end()) return 0;
  const std::size_t rank =
      std::ranges::count_if(ranking, [&](const Scored& item) { return item.score >= found->score; });
  return rank <= kCutOff ? rank : 0;
}

struct Estimate {
  double mean, margin;
};

// The mean gain of trials that come session by session, with its cluster-robust interval.
template <class Gain>
Estimate estimate(const std::vector<Trial>& trials, const Gain& gain_at) {
  const auto gain = [&](const Trial& trial) { return trial.rank == 0 ? 0.0 : gain_at(trial.rank); };
  double total = 0;
  for (const Trial& trial : trials) total += gain(trial);
  const double mean = total / trials.size();

  double squares = 0, residual = 0, sessions = 0;
  for (std::size_t i = 0; i < trials.size(); ++i) {
    residual += gain(trials[i]) - mean;
    if (i + 1 < trials.size() && trials[i + 1].session == trials[i].session) continue;
    squares += residual * residual;
    residual = 0;
    ++sessions;
  }
  return {mean, sessions < 2 ? 1 : 1.96 * std::sqrt(squares * sessions / (sessions - 1)) / trials.size()};
}

Accuracy accuracy_of(const std::vector<Trial>& trials) {
  if (trials.empty()) return {};
  const Estimate recall = estimate(trials, [](double) { return 1.0; });
  const Estimate mrr = estimate(trials, [](double rank) { return 1 / rank; });
  const Estimate ndcg = estimate(trials, [](double rank) { return 1 / std::log2(rank + 1); });
  return {trials.size(), recall.mean, mrr.mean, ndcg.mean, recall.margin, mrr.margin};
}

// The bands are 0, 1, 2 to 3, 4 to 7, and so on. Empty ones are left out.
template <class Count>
std::vector<Band> in_bands(const std::vector<Trial>& trials, const Count& count) {
  std::map<std::size_t, std::vector<Trial>> groups;
  for (const Trial& trial : trials) groups[std::bit_floor<std::size_t>(count(trial))].push_back(trial);
  std::vector<Band> bands;
  bands.reserve(groups.size());
  for (const auto& [from, group] : groups)
    bands.push_back({from, from == 0 ? 0 : 2 * from - 1, accuracy_of(group)});
  return bands;
}

Json to_json(const Accuracy& accuracy) {
  if (accuracy.examples == 0) return {{"examples", 0}};
  const auto interval = [](double mean, double margin) {
    return Json{std::max(mean - margin, 0.0), std::min(mean + margin, 1.0)};
  };
  return {{"examples", accuracy.examples},
          {"recall@20", accuracy.recall},
          {"mrr@20", accuracy.mrr},
          {"ndcg@20", accuracy.ndcg},
          {"recall@20_interval", interval(accuracy.recall, accuracy.recall_margin)},
          {"mrr@20_interval", interval(accuracy.mrr, accuracy.mrr_margin)}};
}

Json to_json(const std::vector<Band>& bands) {
  Json list = Json::array();
  for (const Band& band : bands)
    list.emplace_back(Json{{"from", band.from}, {"to", band.to}}).update(to_json(band.accuracy));
  return list;
}

}  // namespace

Figures evaluate(const Ranker& ranker, std::span<const std::size_t> clicks, const clicks::Events& sessions,
                 std::size_t batch_size) {
  const std::size_t item_count = clicks.size();
  std::vector<Trial> trials = list_trials(sessions, item_count);
  if (trials.empty()) throw InputError("no session has two clicks or more, so there is nothing to evaluate");
  const clicks::Events known = known_clicks(sessions, item_count);
  std::vector<std::atomic<bool>> recommended(item_count);

  parallel_batches(trials.size(), batch_size, [&](Part batch) {
    std::vector<SessionView> prefixes;
    for (std::size_t i = batch.begin; i < batch.end; ++i)
      prefixes.push_back(SessionView(known, trials[i].session).first(trials[i].known_clicks));
    const Jagged<Scored> rankings = ranker(prefixes, kCutOff + 1);
    for (std::size_t i = 0; i < batch.size(); ++i) {
      Trial& trial = trials[batch.begin + i];
      trial.rank = rank_of(trial.target, rankings[i]);
      for (const Scored& item : rankings[i].first(std::min(kCutOff, rankings[i].size()))) {
        if (!recommended[item.row]) recommended[item.row] = true;
      }
    }
  });

  Figures figures;
  std::vector<Trial> repeats, new_items;
  for (std::size_t i = 0; i < trials.size(); ++i) {
    (trials[i].repeat ? repeats : new_items).push_back(trials[i]);
    figures.sessions += i == 0 || trials[i].session != trials[i - 1].session ? 1 : 0;
    figures.unknown_targets += trials[i].target >= item_count ? 1 : 0;
    figures.fallbacks += trials[i].known_clicks == 0 ? 1 : 0;
  }
  figures.all = accuracy_of(trials);
  figures.repeats = accuracy_of(repeats);
  figures.new_items = accuracy_of(new_items);
  figures.by_length = in_bands(trials, [](const Trial& trial) { return trial.clicks; });
  figures.by_popularity = in_bands(
      trials, [&](const Trial& trial) { return trial.target < item_count ? clicks[trial.target] : 0; });
  figures.coverage =
      static_cast<double>(std::count(recommended.begin(), recommended.end(), true)) / item_count;
  return figures;
}

Figures evaluate(const Recommender& recommender, const clicks::Events& sessions) {
  const Ranker ranker = [&](std::span<const SessionView> prefixes, std::size_t k) {
    return recommender.rank(prefixes, {.k = k});
  };
  return evaluate(ranker, recommender.items().clicks, sessions, recommender.batch_size());
}

Json to_json(const Figures& figures) {
  Json object = to_json(figures.all);
  object.update({{"coverage@20", figures.coverage},
                 {"repeats", to_json(figures.repeats)},
                 {"new_items", to_json(figures.new_items)},
                 {"by_length", to_json(figures.by_length)},
                 {"by_popularity", to_json(figures.by_popularity)},
                 {"sessions", figures.sessions},
                 {"unknown_targets", figures.unknown_targets},
                 {"fallbacks", figures.fallbacks}});
  return object;
}

}  // namespace onward::sessions
