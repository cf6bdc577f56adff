#pragma once

#include <vector>

#include "onward/base/jagged.h"
#include "onward/base/random.h"

// Which examples a run learns from, and in what order.
namespace onward::sessions {

// The first `length` clicks of a session, and the click after them as the target.
struct Example {
  Index session, length;
};

// Whole sessions, so that no prefix of a held-out session is learned early.
struct Split {
  std::vector<Example> older, newest;  // Each oldest first.
  Jagged<Index> newest_sessions;
};

Split hold_out_newest(const Jagged<Index>& sessions);

// Shuffles the examples, which come oldest first, less the nearer `time_order` is to 1.
std::vector<Example> arrange(const std::vector<Example>& examples, double time_order, Random random);

// For the closing pass: `rounds` shuffles of the newest examples, each mixed with older ones, so that the
// model learns the former without forgetting the latter.
std::vector<Example> mix_in_newest(const Split& split, std::size_t rounds, Random random);
std::size_t mixed_count(const Split& split, std::size_t rounds);

}  // namespace onward::sessions
