#include "onward/routes/queries/detours.h"

#include <cmath>
#include <unordered_map>

#include "onward/base/jobs.h"

namespace onward::routes {
namespace {

// A detour begins with a turn that had less than an even chance.
constexpr float kLeastNll = 0.7f;
constexpr std::size_t kLeastBand = 80, kMostBands = 8;

// What a model stores in place of a threshold, since JSON has no infinity.
constexpr float kNeverPassed = std::numeric_limits<float>::max();

// So many trips hold one to flag. With fewer, the threshold would be whatever the worst of them scored.
double least_trips(const Model& model) { return std::ceil(1 / model.settings().flagged_share); }

// The NLL builds up along any long stretch, so it is weighed against the number of turns. It counts in full
// once the detour adds a fifth to the trip.
double detour_score(double nll, std::size_t turns, double added_share) {
  return nll / std::pow(turns + 5.0, 0.4) * std::sqrt(std::min(5 * added_share, 1.0));
}

class DetourFinder {
 public:
  DetourFinder(const Network& network, Route trip, std::span<const TurnScore> turn_scores)
      : network_(network), trip_(trip), turn_scores_(turn_scores) {
    for (std::size_t i = 0; i < trip.size(); ++i) {
      metres_.push_back(metres_.back() + network.length(trip[i]));
      if (i > 0) nll_.push_back(nll_.back() + turn_scores[i - 1].nll);
      places_.emplace(trip[i], i);
    }
  }

  std::vector<Detour> find(BackwardDijkstra& usual) const {
    std::vector<Detour> found, apart;
    for (std::size_t i = 0; i + 1 < trip_.size(); ++i) {
      if (turn_scores_[i].nll < kLeastNll) continue;
      if (const Detour detour = leaving_at(i, usual.route_from(trip_[i])); detour.score > 0)
        found.push_back(detour);
    }
    std::ranges::stable_sort(found, std::greater(), &Detour::score);
    for (const Detour& detour : found) {
      const auto overlaps = [&](const Detour& other) {
        return detour.leaves < other.rejoins && other.leaves < detour.rejoins;
      };
      if (std::ranges::none_of(apart, overlaps)) apart.push_back(detour);
    }
    return apart;
  }

 private:
  // The trip's first use of an edge after some place, or its size if there is none.
  std::size_t next_use(Index edge, std::size_t after) const {
    std::size_t first = trip_.size();
    const auto [begin, end] = places_.equal_range(edge);
    for (auto use = begin; use != end; ++use) {
      if (use->second > after) first = std::min(first, use->second);
    }
    return first;
  }

  Detour leaving_at(std::size_t leaves, Route usual) const {
    // Both end at the destination, so they do meet. A loop back to the same edge counts too.
    std::size_t rejoins = trip_.size();
    double usual_metres = 0, so_far = 0;
    for (const Index edge : usual) {
      so_far += network_.length(edge);
      if (const std::size_t place = next_use(edge, leaves); place < rejoins) {
        rejoins = place;
        usual_metres = so_far;
      }
    }
    const double extra = metres_[rejoins + 1] - metres_[leaves] - usual_metres;
    if (extra < 1e-3) return {};
    const double share = extra / std::max(metres_.back() - extra, 1e-3);
    return {leaves, rejoins, extra, detour_score(nll_[rejoins] - nll_[leaves], rejoins - leaves, share)};
  }

  const Network& network_;
  Route trip_;
  std::span<const TurnScore> turn_scores_;
  std::vector<double> metres_{0}, nll_{0};  // Before each edge.
  std::unordered_multimap<Index, std::size_t> places_;
};

}  // namespace

std::vector<Assessment> assess(const Model& model, const Jagged<Index>& trips) {
  const Jagged<TurnScore> turn_scores = score_turns(model, trips);
  std::vector<Assessment> assessments(trips.size());
  const std::vector<Index> rows = by_destination(trips.size(), [&](Index row) { return trips[row].back(); });
  share_out(rows.size(), [&](Jobs& jobs) {
    BackwardDijkstra usual(*model.network, model.turn_counts.costs(kHabit));
    while (const auto job = jobs.next()) {
      const Index row = rows[*job];
      if (usual.destination() != trips[row].back()) usual.aim(trips[row].back());
      std::vector<Detour> detours = DetourFinder(*model.network, trips[row], turn_scores[row]).find(usual);
      const double score = detours.empty() ? 0 : detours.front().score;
      assessments[row] = {total_nll(turn_scores[row]), score, std::move(detours)};
    }
  });
  return assessments;
}

std::vector<Threshold> detour_thresholds(const Model& model, const Jagged<Index>& trips) {
  if (trips.size() < least_trips(model)) return {{0, kNeverPassed}};
  std::vector<Threshold> points;
  for (const Assessment& assessment : assess(model, trips))
    points.push_back({static_cast<float>(model.network->length(trips[points.size()])),
                      static_cast<float>(assessment.score)});
  std::ranges::stable_sort(points, {}, &Threshold::from_metres);

  std::vector<Threshold> thresholds;
  const std::size_t bands = std::clamp<std::size_t>(
      points.size() / std::max<double>(kLeastBand, least_trips(model)), 1, kMostBands);
  for (std::size_t i = 0; i < bands; ++i) {
    const std::span band(points.begin() + points.size() * i / bands,
                         points.begin() + points.size() * (i + 1) / bands);
    const float from_metres = i == 0 ? 0 : band.front().from_metres;
    std::ranges::sort(band, std::greater(), &Threshold::score);
    thresholds.push_back(
        {from_metres, band[static_cast<std::size_t>(model.settings().flagged_share * band.size())].score});
  }
  return thresholds;
}

double threshold_for(const Model& model, double metres) {
  if (model.thresholds.empty())
    throw InputError("this is a checkpoint, which has no threshold for detours yet; finish its training");
  if (model.thresholds[0].score == kNeverPassed) return std::numeric_limits<double>::infinity();
  return std::prev(std::ranges::upper_bound(model.thresholds.begin() + 1, model.thresholds.end(), metres, {},
                                            &Threshold::from_metres))
      ->score;
}

std::string why_no_flags(const Model& model) {
  if (model.thresholds.empty() || model.thresholds[0].score != kNeverPassed) return "";
  const double share = model.settings().flagged_share;
  if (share == 0) return "no trip is flagged, as flagged_share is 0";
  return fmt::format(
      "no trip is flagged, as it takes {} validation trips to tell the worst {:.3g}%; rank by detour_score, "
      "or train with more trips or a larger validation_share",
      least_trips(model), 100 * share);
}

}  // namespace onward::routes
