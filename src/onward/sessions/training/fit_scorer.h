#pragma once

#include "onward/sessions/scoring/scorer.h"
#include "onward/sessions/training/trials.h"

namespace onward::sessions {

struct Merit {
  double loss = 0, recall = 0, mrr = 0;
};

struct ScorerFit {
  // Of the trials that were set aside to check it, which are none if there were too few to learn from.
  std::size_t checked = 0;
  Merit before, after;
  bool kept = false;
};

// Teaches a scorer, new or not. It stays as it was unless it then does better on trials that it has not seen.
ScorerFit fit_scorer(Scorer& scorer, std::span<const ScorerTrial> trials, std::uint64_t seed);

}  // namespace onward::sessions
