#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "onward/backend/backend.h"

namespace onward::cpu {

// The rows that may still be among a query's best k, when each score is known only between two bounds.
class Shortlist {
 public:
  // Below every real score, and above those of rows that are ruled out.
  static constexpr float kNoFloor = -1e37f;

  void restart(std::size_t k) {
    k_ = k;
    floor_ = kNoFloor;
    lower_bounds_.clear();
    candidates_.clear();
  }

  std::size_t k() const { return k_; }
  // k rows are known to score at least this.
  float floor() const { return floor_; }

  // Each row's bound may be given once.
  void add_lower_bound(float bound) {
    if (bound <= floor_) return;
    if (lower_bounds_.size() < k_) {
      lower_bounds_.push_back(bound);
      if (lower_bounds_.size() < k_) return;
      std::ranges::make_heap(lower_bounds_, std::greater());
    } else {
      replace_least(bound);
    }
    floor_ = lower_bounds_.front();
  }

  void add_candidate(Index row, float upper_bound) { candidates_.push_back({row, upper_bound}); }

  // The candidates that the final floor leaves.
  std::vector<Scored>& finish() {
    std::erase_if(candidates_, [&](const Scored& candidate) { return candidate.score < floor_; });
    return candidates_;
  }

 private:
  // One sift down the heap, where the standard library would take a pop and a push.
  void replace_least(float bound) {
    float* heap = lower_bounds_.data();
    std::size_t place = 0;
    for (std::size_t child = 1; child < k_; child = 2 * place + 1) {
      child += static_cast<std::size_t>(heap[std::min(child + 1, k_ - 1)] < heap[child]);
      if (heap[child] >= bound) break;
      heap[place] = heap[child];
      place = child;
    }
    heap[place] = bound;
  }

  std::size_t k_ = 0;
  float floor_ = kNoFloor;
  std::vector<float> lower_bounds_;
  std::vector<Scored> candidates_;
};

}  // namespace onward::cpu
