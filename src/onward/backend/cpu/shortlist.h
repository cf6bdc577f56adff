#pragma once

#include <algorithm>
#include <limits>
#include <vector>

#include "onward/backend/backend.h"

namespace onward::cpu {

// The rows that may still be among a query's best k, when each score is known only between two bounds.
class Shortlist {
 public:
  void restart(std::size_t k) {
    k_ = k;
    floor_ = std::numeric_limits<float>::lowest();
    candidates_.clear();
    lower_bounds_.clear();
  }

  // k rows are known to score at least this.
  float floor() const { return floor_; }

  void offer(Index row, float lower, float upper) {
    candidates_.push_back({row, upper});
    if (lower <= floor_) return;
    // Selecting now and then is cheaper than keeping a heap in order.
    lower_bounds_.push_back(lower);
    if (lower_bounds_.size() >= k_ + k_ / 2) raise_floor();
  }

  // The candidates that survive, with their upper bounds as scores.
  std::vector<Scored>& finish() {
    if (lower_bounds_.size() >= k_) raise_floor();
    std::erase_if(candidates_, [&](const Scored& candidate) { return candidate.score < floor_; });
    return candidates_;
  }

 private:
  void raise_floor() {
    std::nth_element(lower_bounds_.begin(), lower_bounds_.begin() + (k_ - 1), lower_bounds_.end(),
                     std::greater());
    lower_bounds_.resize(k_);
    floor_ = lower_bounds_.back();
  }

  std::size_t k_ = 0;
  float floor_ = 0;
  std::vector<Scored> candidates_;
  std::vector<float> lower_bounds_;
};

}  // namespace onward::cpu
