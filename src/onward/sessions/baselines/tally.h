#pragma once

#include <algorithm>
#include <vector>

#include "onward/backend/backend.h"

namespace onward::sessions {

// Positive sums for a few of many rows. Clearing it costs no more than filling it did.
class Tally {
 public:
  void restart(std::size_t rows) {
    for (const Index row : touched_) sums_[row] = 0;
    touched_.clear();
    sums_.resize(std::max(sums_.size(), rows));
  }

  // Returns whether the row is new.
  bool add(Index row, float amount) {
    const bool is_new = sums_[row] == 0;
    if (is_new) touched_.push_back(row);
    sums_[row] += std::max(amount, 1e-30f);
    return is_new;
  }

  bool has(Index row) const { return sums_[row] != 0; }

  // The k rows with the largest sum × factor(row), in no order.
  template <class Factor>
  std::vector<Scored> largest(std::size_t k, const Factor& factor) const {
    std::vector<Scored> best(touched_.size());
    std::ranges::transform(touched_, best.begin(), [&](Index row) {
      return Scored{row, sums_[row] * factor(row)};
    });
    k = std::min(k, best.size());
    std::nth_element(best.begin(), best.begin() + k, best.end());
    best.resize(k);
    return best;
  }

 private:
  std::vector<float> sums_;
  std::vector<Index> touched_;
};

}  // namespace onward::sessions
