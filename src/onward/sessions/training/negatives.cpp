#include "onward/sessions/training/negatives.h"

#include <cmath>

#include "onward/sessions/data/items.h"

namespace onward::sessions {

NegativeSampler::NegativeSampler(const std::vector<std::size_t>& clicks, std::size_t count) {
  const auto weight = [&](Index item) { return std::sqrt(static_cast<double>(clicks[item]) + 1); };
  std::vector<Index> ranked = by_popularity(clicks);
  // An item with no click may not have been on sale yet, and must not learn that nobody wants it.
  std::erase_if(ranked, [&](Index item) { return clicks[item] == 0; });
  double weight_left = 0;
  for (const Index item : ranked) weight_left += weight(item);

  std::size_t next = 0;
  for (std::size_t strata_left = std::min(count, ranked.size()); strata_left > 0; --strata_left) {
    const double goal = weight_left - weight_left / static_cast<double>(strata_left);
    const std::size_t first = next, limit = ranked.size() - (strata_left - 1);
    do {
      weight_left -= weight(ranked[next++]);
    } while (next < limit && weight_left - weight(ranked[next]) / 2 > goal);
    strata_.add_row(std::span(ranked).subspan(first, next - first));
    corrections_.push_back(std::log(static_cast<float>(next - first)));
  }
}

std::vector<Index> NegativeSampler::draw(Random& random) const {
  std::vector<Index> items(strata_.size());
  for (std::size_t i = 0; i < items.size(); ++i) items[i] = strata_[i][random.below(strata_[i].size())];
  return items;
}

}  // namespace onward::sessions
