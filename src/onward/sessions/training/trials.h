#pragma once

#include "onward/sessions/model/srgnn.h"
#include "onward/sessions/scoring/evidence.h"

namespace onward::sessions {

// Sessions that the network has not learned, in its numbers.
struct Unseen {
  clicks::Events sessions;
  std::vector<std::size_t> places;  // In the whole log, ascending.
};

// What a scorer learns from: the choice of one item among candidates.
struct ScorerTrial {
  std::vector<Clues> clues;
  // The network's. A few random items stand for all that are on no shortlist, and theirs are raised to match.
  std::vector<float> logits;
  Index listed;  // How many come from the shortlist, which are the first.
  Index chosen;
  std::size_t session;
};

// A trial for each click but a session's first, with the counts as they stood before its session, and before
// its day. If ranks share the log, each gives its own sessions, and all get the same trials.
std::vector<ScorerTrial> next_click_trials(const SrGnn& network, const Items& items, const Counter& counter,
                                           const Unseen& unseen);

}  // namespace onward::sessions
