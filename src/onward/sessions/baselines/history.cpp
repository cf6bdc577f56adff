#include "onward/sessions/baselines/history.h"

#include <cmath>

#include "onward/sessions/items.h"

namespace onward::sessions {

History::History(const Jagged<Index>& sessions, std::size_t count, std::size_t item_count)
    : sessions_(sessions), session_count_(count) {
  group_into(clicks_, item_count, [&](const auto& put) {
    for (Index session = 0; session < count; ++session) {
      for (Index position = 0; position < sessions[session].size(); ++position)
        put(sessions[session][position], {session, position});
    }
  });
  std::vector<std::size_t> counts(item_count);
  for (Index item = 0; item < item_count; ++item) counts[item] = clicks_[item].size();
  popular_ = by_popularity(counts);
}

std::vector<Scored> History::rank(const Tally& items, std::size_t k) const {
  const auto rarity = [&](Index item) { return 1 / (1 + static_cast<float>(clicks_[item].size())); };
  std::vector<Scored> best =
      items.largest(k, [&](Index item) { return 1 - 0.01f * std::sqrt(rarity(item)); });
  std::sort(best.begin(), best.end());
  for (auto item = popular_.begin(); item != popular_.end() && best.size() < k; ++item) {
    if (!items.has(*item)) best.push_back({*item, -rarity(*item)});
  }
  return best;
}

}  // namespace onward::sessions
