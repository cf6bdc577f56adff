#pragma once

#include "onward/sessions/scoring/network_pass.h"
#include "onward/sessions/scoring/scorer.h"

namespace onward::sessions {

// All that stands beside the network. A model without counts ranks by its network alone.
struct Scoring {
  Counts counts;
  Scorer scorer;

  bool empty() const { return counts.empty(); }

  // The k best items of each session. The first of them are the same for any k.
  Jagged<Scored> best(const NetworkPass& pass, const Items& items, std::size_t k) const;
  // Every item, for a session of which nothing is known, scored by the logarithm of its share now.
  std::vector<Scored> popular(std::size_t item_count) const;

  void read(ModelReader& file, std::size_t item_count);
  void add_to(ModelWriter& file) const;
};

}  // namespace onward::sessions
