#include "onward/routes/training/dataset.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "onward/base/error.h"
#include "onward/base/random.h"

namespace onward::routes {
namespace {

constexpr std::size_t kMostValidationTrips = 5000;

// Ascending. The pieces of a trip stay together.
std::vector<Index> rows_to_hold_out(const Trips& trips, const Settings& settings) {
  const bool timed = is_timed(trips);
  std::vector<std::pair<double, std::uint64_t>> keys(trips.size());
  for (std::size_t row = 0; row < trips.size(); ++row) {
    const double start = trips.start_times[row], time = timed && !std::isnan(start) ? start : -INFINITY;
    keys[row] = trips.continues(row) ? keys[row - 1] : std::pair(time, Random{settings.seed, row}.bits());
  }
  std::vector sorted = keys;
  const auto held =
      std::min(kMostValidationTrips, static_cast<std::size_t>(settings.validation_share * trips.size()));
  std::ranges::nth_element(sorted, sorted.end() - held - 1);
  std::vector<Index> rows;
  for (Index row = 0; row < trips.size(); ++row) {
    if (keys[row] > sorted.end()[-held - 1]) rows.push_back(row);
  }
  return rows;
}

HoldOut split_at(const Network& network, const Trips& trips, const std::vector<Index>& held_out) {
  std::vector<Index> others(trips.size());
  std::ranges::iota(others, 0);
  std::erase_if(others, [&](Index row) { return std::ranges::binary_search(held_out, row); });
  HoldOut split{held_out, trips.select(others), trips.select(held_out), {}};
  split.turn_counts = count_turns(network, split.training.edges);
  return split;
}

}  // namespace

bool is_timed(const Trips& trips) {
  const std::size_t untimed =
      std::ranges::count_if(trips.start_times, [](double time) { return std::isnan(time); });
  return 2 * untimed < trips.size();
}

std::size_t count_whole(const Trips& trips) {
  std::size_t count = 0;
  for (std::size_t row = 0; row < trips.size(); ++row) count += trips.continues(row) ? 0 : 1;
  return count;
}

Dataset prepare(std::shared_ptr<const Network> network, Trips trips, std::optional<Grid> grid,
                std::shared_ptr<const Model> previous) {
  if (trips.size() == 0) throw InputError("there is no trip to learn from");
  Dataset dataset;
  dataset.network_ = std::move(network);
  dataset.trips_ = std::move(trips);
  dataset.grid_ = grid;
  if (previous) dataset.inheritance_.emplace(std::move(previous), *dataset.network_);
  return dataset;
}

std::shared_ptr<const HoldOut> Dataset::split(const Settings& settings, Monitor& monitor) const {
  const std::vector<Index> held_out = rows_to_hold_out(trips_, settings);
  const std::lock_guard lock(cache_->mutex);
  std::shared_ptr<HoldOut>& split = cache_->split;
  if (!split || split->held_out != held_out) {
    split.reset();
    split = std::make_shared<HoldOut>(split_at(*network_, trips_, held_out));
    if (inheritance_) inheritance_->add_turn_counts(split->turn_counts);
  }
  // A fit that has this split already does not read the guidance, or it would be there.
  if (settings.steered() && split->training_guidance.empty()) {
    monitor.on_note(fmt::format("finding the ways to the destinations of {} trips", count_whole(trips_)));
    const TurnCounts turn_counts(*network_, split->turn_counts);
    split->validation_guidance = guidance_for(turn_counts, split->validation.edges, Counted::kNo);
    split->training_guidance = guidance_for(turn_counts, split->training.edges, Counted::kYes);
  }
  return split;
}

}  // namespace onward::routes
