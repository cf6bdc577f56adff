#include "onward/sessions/baselines/session_knn.h"

#include <cmath>
#include <nlohmann/json.hpp>

namespace onward::sessions {
namespace {

// These bound the work of a query: the clicks of the session that count, the newest sessions tried for each,
// and how far from the shared item a neighbour is read.
constexpr std::size_t kWindow = 20, kRecentSessions = 1000, kReach = 20;

struct Dial {
  const char* name;
  double KnnSettings::*setting;
  std::vector<double> values;  // Ascending, with the default among them.
};

const std::vector<Dial> kDials{
    {"click_decay", &KnnSettings::click_decay, {0.1, 0.2, 0.4, 0.6, 0.8, 0.9, 1}},
    {"distance_decay", &KnnSettings::distance_decay, {0.2, 0.4, 0.6, 0.8, 0.9, 1}},
    {"age_decay", &KnnSettings::age_decay, {0.001, 0.01, 0.1, 0.3, 0.6, 1}},
    {"neighbours", &KnnSettings::neighbours, {50, 100, 200, 500, 1000, 2000}},
    {"rarity_power", &KnnSettings::rarity_power, {0, 0.25, 0.5, 0.75, 1}},
    {"anchor_weight", &KnnSettings::anchor_weight, {0.01, 0.03, 0.1, 0.3, 1, 3}},
};

}  // namespace

void tally_neighbours(Tally& items, const History& history, const KnnSettings& settings, Prefix session) {
  thread_local Tally overlaps;
  thread_local std::vector<Index> anchors;  // For each past session, where it has the newest shared item.
  overlaps.restart(history.session_count());
  anchors.resize(std::max(anchors.size(), history.session_count()));

  session = session.last(std::min(session.size(), kWindow));
  for (std::size_t age = 0; age < session.size(); ++age) {
    const Index item = session[session.size() - 1 - age];
    if (std::ranges::count(session.last(age), item) > 0) continue;
    const std::span<const History::Click> clicks = history.clicks_on(item);
    const float weight =
        std::pow(settings.click_decay, age) * std::pow(clicks.size() + 1, -settings.rarity_power);
    for (std::size_t i = clicks.size() - std::min(clicks.size(), kRecentSessions); i < clicks.size(); ++i) {
      if (i + 1 < clicks.size() && clicks[i + 1].session == clicks[i].session) continue;
      if (overlaps.add(clicks[i].session, weight)) anchors[clicks[i].session] = clicks[i].position;
    }
  }

  const float ageing = std::log(settings.age_decay) / history.session_count();
  const auto closeness = [&](Index past) {
    return std::exp(ageing * (history.session_count() - past)) /
           std::sqrt(static_cast<float>(history.session(past).size()));
  };
  for (const auto& [past, similarity] : overlaps.largest(settings.neighbours, closeness)) {
    const Prefix clicks = history.session(past);
    const std::size_t anchor = anchors[past];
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
  for (const Dial& dial : kDials) {
    const std::ptrdiff_t start = std::ranges::find(dial.values, best.*dial.setting) - dial.values.begin();
    for (const int direction : {-1, 1}) {
      for (std::ptrdiff_t i = start + direction; i >= 0 && i < std::ssize(dial.values); i += direction) {
        KnnSettings trial = best;
        trial.*dial.setting = dial.values[i];
        const double trial_quality = quality(trial);
        if (trial_quality <= best_quality) break;
        best = trial;
        best_quality = trial_quality;
      }
      if (best.*dial.setting != dial.values[start]) break;
    }
  }
  return best;
}

Json to_json(const KnnSettings& settings) {
  Json object;
  for (const Dial& dial : kDials) object[dial.name] = settings.*dial.setting;
  return object;
}

}  // namespace onward::sessions
