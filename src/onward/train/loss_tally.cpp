#include "onward/train/loss_tally.h"

#include <array>
#include <numeric>

namespace onward {

void LossTally::add(StepLoss step) {
  if (!step.loss) return;
  backend_.elements->add(losses_.slice(factors_.size(), 1), step.loss.value(), {});
  factors_.push_back(step.scaled_down_by);
  transitions_ += step.transitions;
}

LossTally::Sum LossTally::take(const Ranks& ranks) {
  const HostMatrix losses = backend_.transfers->download(losses_);
  std::array<double, 2> sums{std::inner_product(factors_.begin(), factors_.end(), losses.begin(), 0.0),
                             static_cast<double>(transitions_)};
  ranks.sum(sums);
  factors_.clear();
  transitions_ = 0;
  return {sums[0], static_cast<std::size_t>(sums[1])};
}

}  // namespace onward
