#include "onward/sessions/scoring/scoring.h"

#include <algorithm>
#include <cfloat>

#include "onward/sessions/scoring/shortlist.h"

namespace onward::sessions {
namespace {

constexpr std::size_t kRowsAtOnce = 1024;
// The scorer learns of new items from clicked ones in disguise, but some of a catalogue is never wanted.
constexpr float kUnprovenChance = 0.6f;

// Turns the network's logits into scores.
void score(const Scoring& scoring, const Items& items, std::span<const SessionView> sessions,
           Jagged<Scored>& lists) {
  Evidence evidence(items, scoring.counts);
  std::vector<Clues> clues;
  clues.reserve(std::min(2 * kRowsAtOnce, lists.values.size()));
  for (std::size_t i = 0; i < sessions.size(); ++i) {
    evidence.describe(sessions[i], lists[i], clues);
    if (clues.size() < kRowsAtOnce && i + 1 < sessions.size()) continue;
    const std::span<Scored> some = std::span(lists.values).first(lists.offsets[i + 1]).last(clues.size());
    scoring.scorer.adjust(clues, some);
    for (std::size_t j = 0; j < some.size(); ++j) {
      if (clues[j].trend.unclicked != 0 && clues[j].seen.at_all == 0)
        some[j].score += std::log(kUnprovenChance * scoring.counts.trends.novelty(some[j].row));
      if (!std::isfinite(some[j].score)) some[j].score = -FLT_MAX / 2;
    }
    clues.clear();
  }
}

// The first places go to the best of the shortest list, the next to the best that are left in one twice as
// deep, and so on. An item that joins late is scored no higher than those before it.
void add_ranking(Jagged<Scored>& rankings, std::span<const Scored> items, std::span<const Index> depths,
                 std::size_t k, std::vector<Scored>& pool) {
  std::vector<Scored>& ranked = rankings.values;
  const std::size_t first = ranked.size();
  pool.clear();
  k = std::min(k, items.size());
  for (std::size_t joined = 0, depth = Shortlists::kLeastDepth; ranked.size() - first < k;
       joined = std::exchange(depth, 2 * depth)) {
    const float ceiling = ranked.size() > first ? ranked.back().score : FLT_MAX;
    for (std::size_t i = 0; i < items.size(); ++i) {
      if (depths[i] >= joined && depths[i] < depth) pool.push_back(items[i]);
    }
    const auto end = pool.begin() + std::min(std::min(k, depth) - (ranked.size() - first), pool.size());
    std::nth_element(pool.begin(), end, pool.end());
    std::sort(pool.begin(), end);
    for (auto item = pool.begin(); item != end; ++item)
      ranked.push_back({item->row, std::min(item->score, ceiling)});
    pool.erase(pool.begin(), end);
  }
  rankings.end_row();
}

}  // namespace

Jagged<Scored> Scoring::best(const NetworkPass& pass, const Items& items, std::size_t k) const {
  std::size_t depth = Shortlists::kLeastDepth;
  while (depth < std::min(k, items.size())) depth *= 2;
  Shortlists lists(pass, counts, depth);
  pass.fill_in(lists.items);
  score(*this, items, pass.sessions(), lists.items);
  Jagged<Scored> rankings;
  std::vector<Scored> pool;
  for (std::size_t i = 0; i < lists.items.size(); ++i) {
    add_ranking(rankings, lists.items[i],
                std::span(lists.depths).subspan(lists.items.offsets[i], lists.items[i].size()), k, pool);
  }
  return rankings;
}

// An unclicked item is given a quarter of the mean share, which is about that of a middling item.
std::vector<Scored> Scoring::popular(std::size_t item_count) const {
  const Trends& trends = counts.trends;
  std::vector<Scored> all;
  for (const Index item : trends.popular()) all.push_back({item, std::log(trends.share(item))});
  const float middling = 0.25f / static_cast<float>(trends.clicked_count() + 1);
  for (Index item = 0; item < item_count; ++item) {
    if (!trends.is_clicked(item)) all.push_back({item, std::log(middling * trends.novelty(item))});
  }
  const auto unclicked = all.begin() + trends.clicked_count();
  const auto is_higher = [](const Scored& a, const Scored& b) { return a.score > b.score; };
  std::stable_sort(unclicked, all.end(), is_higher);
  std::inplace_merge(all.begin(), unclicked, all.end(), is_higher);
  return all;
}

void Scoring::read(ModelReader& file, std::size_t item_count) {
  if (!file.has_tensor("trends.items")) return;
  counts.trends.read(file, item_count);
  counts.co_visits.read(file, item_count);
  file.read(scorer.parameters());
}

void Scoring::add_to(ModelWriter& file) const {
  if (empty()) return;
  counts.trends.add_to(file);
  counts.co_visits.add_to(file);
  file.add(scorer.parameters());
}

}  // namespace onward::sessions
