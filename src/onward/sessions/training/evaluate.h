#pragma once

#include <functional>

#include "onward/sessions/queries/recommender.h"

namespace onward::sessions {

// How many items of a ranking count.
inline constexpr std::size_t kCutOff = 20;

struct Accuracy {
  std::size_t examples = 0;
  double recall = 0, mrr = 0, ndcg = 0;
  // Half the width of 95% intervals. Sessions are the independent units, not their prefixes.
  double recall_margin = 0, mrr_margin = 0;
};

// The examples for which some count lies from `from` to `to`.
struct Band {
  std::size_t from, to;
  Accuracy accuracy;
};

struct Figures {
  Accuracy all;
  Accuracy repeats, new_items;      // By whether the target was already in the session.
  std::vector<Band> by_length;      // By the clicks before the target.
  std::vector<Band> by_popularity;  // By the target's clicks in training.
  double coverage = 0;              // The share of the catalogue that was recommended at all.
  std::size_t sessions = 0, unknown_targets = 0, fallbacks = 0;
};

// The k best items for each session, best first. Several threads call it at once.
using Ranker = std::function<Jagged<Scored>(std::span<const SessionView> sessions, std::size_t k)>;

// Ranks every prefix of every session, whose items are numbered as renumber() does. An unknown target is a
// miss, and ties count against the ranker. `clicks` has each item's count in training.
Figures evaluate(const Ranker& ranker, std::span<const std::size_t> clicks, const clicks::Events& sessions,
                 std::size_t batch_size = Recommender::kBatch);
Figures evaluate(const Recommender& recommender, const clicks::Events& sessions);

Json to_json(const Figures& figures);

}  // namespace onward::sessions
