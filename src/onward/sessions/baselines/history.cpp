#include "onward/sessions/baselines/history.h"

#include <cmath>

#include "onward/sessions/data/items.h"

namespace onward::sessions {
namespace {

float rarity(std::size_t clicks) { return 1 / (1 + static_cast<float>(clicks)); }

}  // namespace

History::History(const Jagged<Index>& sessions, std::size_t count, std::size_t item_count)
    : sessions_(sessions), session_count_(count) {
  group_into(clicks_, item_count, [&](const auto& put) {
    for (Index session = 0; session < count; ++session) {
      const float share = 1 / std::sqrt(static_cast<float>(sessions[session].size()));
      for (Index position = 0; position < sessions[session].size(); ++position)
        put(sessions[session][position], {session, position, share});
    }
  });
  std::vector<std::size_t> counts(item_count);
  for (Index item = 0; item < item_count; ++item) counts[item] = clicks_[item].size();
  popular_ = by_popularity(counts);
  for (const std::size_t clicks : counts) tie_breakers_.push_back(1 - 0.01f * std::sqrt(rarity(clicks)));
}

std::vector<Scored> History::rank(const Tally& items, std::size_t k) const {
  std::vector<Scored> best = items.largest(k, [&](Index item) { return tie_breakers_[item]; });
  std::sort(best.begin(), best.end());
  for (auto item = popular_.begin(); item != popular_.end() && best.size() < k; ++item) {
    if (!items.has(*item)) best.push_back({*item, -rarity(clicks_[*item].size())});
  }
  return best;
}

}  // namespace onward::sessions
