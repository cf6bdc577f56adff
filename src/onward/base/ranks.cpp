#include "onward/base/ranks.h"

#include <utility>

namespace onward {

std::size_t Share::sum_before(std::vector<std::size_t>& weights) const {
  // A stretch of the list at a time, so that no rank holds anything as long as the whole.
  constexpr std::size_t kStretch = 1 << 16;
  const std::size_t length = ranks->total(weights.size());
  std::vector<std::size_t> stretch;
  std::size_t so_far = 0;
  for (std::size_t first = 0, begin = 0, end = 0; first < length; first += kStretch, begin = end) {
    stretch.assign(std::min(kStretch, length - first), 0);
    for (; end < weights.size() && place(end) < first + kStretch; ++end)
      stretch[place(end) - first] = weights[end];
    ranks->sum(stretch);
    for (std::size_t& weight : stretch) so_far += std::exchange(weight, std::size_t{so_far});
    for (std::size_t entry = begin; entry < end; ++entry) weights[entry] = stretch[place(entry) - first];
  }
  return so_far;
}

}  // namespace onward
