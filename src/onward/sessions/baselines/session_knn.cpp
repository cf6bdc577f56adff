#include "onward/sessions/baselines/session_knn.h"

#include <cmath>
#include <nlohmann/json.hpp>

namespace onward::sessions {
namespace {

// These bound the work of a query: the clicks of the session that count, the newest sessions tried for each,
// and how far from the shared item a neighbour is read.
constexpr std::size_t kWindow = 20, kRecentSessions = 1000, kReach = 20;

struct Hyperparameter {
  const char* name;
  double KnnSettings::* setting;
  std::vector<double> values;  // Ascending, with the default among them.
};

const std::vector<Hyperparameter> kHyperparameters{
    {"click_decay", &KnnSettings::click_decay, {0.1, 0.2, 0.4, 0.6, 0.8, 0.9, 1}},
    {"distance_decay", &KnnSettings::distance_decay, {0.2, 0.4, 0.6, 0.8, 0.9, 1}},
    {"age_decay", &KnnSettings::age_decay, {0.001, 0.01, 0.1, 0.3, 0.6, 1}},
    {"neighbours", &KnnSettings::neighbours, {50, 100, 200, 500, 1000, 2000}},
    {"rarity_power", &KnnSettings::rarity_power, {0, 0.25, 0.5, 0.75, 1}},
    {"anchor_weight", &KnnSettings::anchor_weight, {0.01, 0.03, 0.1, 0.3, 1, 3}},
};

// A past session that shares items with the current one.
struct Overlap {
  Index session, anchor;  // Where it has the newest shared item.
  float weight;
};

// In a large history nearly every look-up by session misses the cache, so there is just one for each click,
// and it is asked for early.
const std::vector<Overlap>& find_overlaps(const History& history, const KnnSettings& settings,
                                          std::span<const Index> session) {
  thread_local std::vector<Overlap> overlaps;
  thread_local std::vector<Index>
      places;  // By past session. Never cleared: a stale one names another session.
  overlaps.clear();
  places.resize(std::max(places.size(), history.session_count()));

  session = session.last(std::min(session.size(), kWindow));
  for (std::size_t age = 0; age < session.size(); ++age) {
    const Index item = session[session.size() - 1 - age];
    if (std::ranges::count(session.last(age), item) > 0) continue;
    std::span<const History::Click> clicks = history.clicks_on(item);
    const float weight =
        std::pow(settings.click_decay, age) * std::pow(clicks.size() + 1, -settings.rarity_power);
    clicks = clicks.last(std::min(clicks.size(), kRecentSessions));
    for (const History::Click& click : clicks) __builtin_prefetch(&places[click.session]);
    for (std::size_t i = 0; i < clicks.size(); ++i) {
      const History::Click& click = clicks[i];
      if (i + 1 < clicks.size() && clicks[i + 1].session == click.session) continue;
      Index& place = places[click.session];
      if (place >= overlaps.size() || overlaps[place].session != click.session) {
        place = overlaps.size();
        overlaps.push_back({click.session, click.position, 0});
      }
      overlaps[place].weight += weight * click.share;
    }
  }
  return overlaps;
}

}  // namespace

void tally_neighbours(Tally& items, const History& history, const KnnSettings& settings,
                      SessionView session) {
  const std::vector<Overlap>& overlaps = find_overlaps(history, settings, session.items());
  const float ageing = std::log(settings.age_decay) / history.session_count();
  std::vector<Scored> nearest(overlaps.size());
  for (Index i = 0; i < overlaps.size(); ++i)
    nearest[i] = {i, overlaps[i].weight * std::exp(ageing * (history.session_count() - overlaps[i].session))};
  keep_best(nearest, settings.neighbours);

  for (const Scored& near : nearest)
    __builtin_prefetch(&history.session(overlaps[near.row].session)[overlaps[near.row].anchor]);
  for (const auto& [place, similarity] : nearest) {
    const std::span<const Index> clicks = history.session(overlaps[place].session);
    const std::size_t anchor = overlaps[place].anchor;
    items.add(clicks[anchor], similarity * settings.anchor_weight);
    float weight = similarity;
    for (std::size_t distance = 1; distance <= std::min(kReach, clicks.size()); ++distance) {
      weight *= settings.distance_decay;
      if (distance <= anchor) items.add(clicks[anchor - distance], weight);
      if (anchor + distance < clicks.size()) items.add(clicks[anchor + distance], weight);
    }
  }
}

KnnSettings tune_knn(const std::function<double(const KnnSettings&)>& quality) {
  KnnSettings best;
  double best_quality = quality(best);
  for (const Hyperparameter& parameter : kHyperparameters) {
    const std::ptrdiff_t start =
        std::ranges::find(parameter.values, best.*parameter.setting) - parameter.values.begin();
    for (const int direction : {-1, 1}) {
      for (std::ptrdiff_t i = start + direction; i >= 0 && i < std::ssize(parameter.values); i += direction) {
        KnnSettings trial = best;
        trial.*parameter.setting = parameter.values[i];
        const double trial_quality = quality(trial);
        if (trial_quality <= best_quality) break;
        best = trial;
        best_quality = trial_quality;
      }
      if (best.*parameter.setting != parameter.values[start]) break;
    }
  }
  return best;
}

Json to_json(const KnnSettings& settings) {
  Json object;
  for (const Hyperparameter& parameter : kHyperparameters)
    object[parameter.name] = settings.*parameter.setting;
  return object;
}

}  // namespace onward::sessions
