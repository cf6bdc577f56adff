#pragma once

#include <vector>

#include "onward/base/jagged.h"
#include "onward/base/random.h"

namespace onward::sessions {

// Draws the items that stand for the whole catalogue in a sampled softmax. Items are ranked by popularity and
// cut into strata of about equal weight, and a draw takes one from each. So its items are distinct, each
// one's chance is known exactly, and a catalogue no larger than the sample is simply taken whole.
class NegativeSampler {
 public:
  // A count of 0 draws nothing.
  NegativeSampler(const std::vector<std::size_t>& clicks, std::size_t count);

  std::vector<Index> draw(Random& random) const;
  // For each place in a draw, −log of its item's chance. Added to the logit, it keeps the sum unbiased.
  const std::vector<float>& corrections() const { return corrections_; }

 private:
  Jagged<Index> strata_;
  std::vector<float> corrections_;
};

}  // namespace onward::sessions
