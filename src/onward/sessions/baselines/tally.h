#pragma once

#include <algorithm>
#include <vector>

#include "onward/backend/backend.h"

namespace onward::sessions {

// In no order.
inline void keep_best(std::vector<Scored>& all, std::size_t k) {
  if (k >= all.size()) return;
  std::nth_element(all.begin(), all.begin() + k, all.end());
  all.resize(k);
}

// Positive sums for a few of many rows. Clearing it costs no more than filling it did.
class Tally {
 public:
  void restart(std::size_t rows) {
    for (const Index row : touched_) sums_[row] = 0;
    touched_.clear();
    sums_.resize(std::max(sums_.size(), rows));
  }

  void add(Index row, float amount) {
    if (sums_[row] == 0) touched_.push_back(row);
    sums_[row] += std::max(amount, 1e-30f);
  }

  bool has(Index row) const { return sums_[row] != 0; }
  float sum(Index row) const { return sums_[row]; }

  // The k rows with the largest sum × factor(row), in no order.
  template <class Factor>
  std::vector<Scored> largest(std::size_t k, const Factor& factor) const {
    std::vector<Scored> best(touched_.size());
    std::ranges::transform(touched_, best.begin(),
                           [&](Index row) { return Scored{row, sums_[row] * factor(row)}; });
    keep_best(best, k);
    return best;
  }

 private:
  std::vector<float> sums_;
  std::vector<Index> touched_;
};

}  // namespace onward::sessions
