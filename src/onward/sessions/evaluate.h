#pragma once

#include <functional>

#include "onward/sessions/recommender.h"

namespace onward::sessions {

// How many items of a ranking count.
inline constexpr std::size_t kCutOff = 20;

struct Accuracy {
  std::size_t examples = 0;
  double recall = 0, mrr = 0, ndcg = 0;
  // Half the width of 95% intervals. Sessions are the independent units, not their prefixes.
  double recall_margin = 0, mrr_margin = 0;
};

struct Figures {
  Accuracy all;
  Accuracy repeats, new_items;  // By whether the target was already in the session.
  double coverage = 0;          // The share of the catalogue that was recommended at all.
  std::size_t sessions = 0, unknown_targets = 0, fallbacks = 0;
};

// The k best items for each session, best first. Several threads call it at once.
using Ranker = std::function<Jagged<Scored>(std::span<const Prefix> sessions, std::size_t k)>;

// Ranks every prefix of every session, whose items are numbered as renumber() does. An unknown target is a
// miss, and ties count against the ranker.
Figures evaluate(const Ranker& ranker, std::size_t item_count, const Jagged<Index>& sessions);
Figures evaluate(const Recommender& recommender, const Jagged<Index>& sessions);

Json to_json(const Figures& figures);

}  // namespace onward::sessions
