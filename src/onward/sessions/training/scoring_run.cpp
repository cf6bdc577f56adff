#include "onward/sessions/training/scoring_run.h"

#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "onward/sessions/data/events.h"

namespace onward::sessions {
namespace {

// One figure for the whole mixture: the geometric mean of its half-lives.
double half_life_days(const Trends& trends) {
  double logarithm = 0;
  const Rates parts = trends.mixture();
  for (std::size_t i = 0; i < parts.size(); ++i) logarithm += parts[i] * std::log(kHalfLives[i]);
  return std::round(10 * std::exp(logarithm)) / 10;
}

// For a log of which nothing was recognised.
void note_overlap(const clicks::Log& log, std::pair<table::Time, table::Time> learned, Monitor& monitor) {
  const auto is_within = [&](table::Time time) {
    return time >= learned.first && time < learned.second - table::kHour;
  };
  const std::size_t count = log.share.ranks->total(std::ranges::count_if(log.sessions.times, is_within));
  if (count == 0) return;
  monitor.on_note(fmt::format(
      "{} clicks are from dates that the model has learned, but match none of its own, so they count as new. "
      "If they are the same clicks, they now count twice: export their times with the same precision and "
      "zone",
      count));
}

}  // namespace

ScoringRun::ScoringRun(Model& model, const clicks::Log& log, Monitor& monitor)
    : model_(model),
      log_(log),
      monitor_(monitor),
      numbers_(numbers_in(model.items.ids, log.items)),
      scoring_(std::exchange(model.scoring, {})),
      ledger_(std::exchange(model.ledger, {})) {
  const Settings& settings = model.network.settings();
  if (settings.recipe == "paper" && !settings.scorer) return;
  const auto dates = ledger_.dates();
  learned_ = ledger_.enter(log);
  discount_learned_clicks();
  if (dates && learned_clicks_ == 0) note_overlap(log, *dates, monitor);
  if (!settings.scorer) return;
  // With nothing to measure the level by, no item is more than certain.
  if (scoring_.empty()) scoring_.scorer.raise_level(-static_cast<float>(settings.cosine_scale));
  timeline_.emplace(log, numbers_, learned_, scoring_.counts.trends.clock());
  counter_.emplace(scoring_.counts, *timeline_, model.items.clicks);
}

void ScoringRun::discount_learned_clicks() {
  const Ranks& ranks = *log_.share.ranks;
  learned_clicks_ = ranks.total(std::ranges::count(learned_, true));
  if (learned_clicks_ == 0) return;
  std::vector<std::size_t> learned(numbers_.size());
  for (std::size_t event = 0; event < learned_.size(); ++event)
    learned[log_.sessions.values[event]] += learned_[event] ? 1 : 0;
  ranks.sum(learned);
  const std::vector<std::size_t> given = clicks::count_clicks(log_, numbers_.size());
  for (Index item = 0; item < numbers_.size(); ++item) {
    std::size_t& clicks = model_.items.clicks[numbers_[item]];
    clicks = std::max(clicks - learned[item], given[item]);
  }
  monitor_.on_note(fmt::format("The model has already learned {} of the {} clicks; {} are new",
                               learned_clicks_, log_.click_count(), log_.click_count() - learned_clicks_));
}

void ScoringRun::fit(const HoldOut& split) {
  if (!counter_) return;
  Unseen unseen;
  for (const std::size_t session : split.held_out) {
    if (is_learned(log_.sessions, learned_, session)) continue;
    add_session(unseen.sessions, log_.sessions, session);
    unseen.places.push_back(log_.share.place(session));
  }
  unseen.sessions = renumber(std::move(unseen.sessions), log_, model_.items);
  const std::vector<ScorerTrial> trials = next_click_trials(model_.network, model_.items, *counter_, unseen);
  fit_ = fit_scorer(scoring_.scorer, trials, model_.network.settings().seed);
  // Ranks with other processors or threads round otherwise.
  for (const Parameter& parameter : scoring_.scorer.parameters())
    parameter.edit(
        [&](const HostMatrix& values) { log_.share.ranks->broadcast(std::as_writable_bytes(values), 0); });
}

void ScoringRun::finish() {
  Json record = Json::parse(model_.training);
  if (learned_clicks_ > 0) record["clicks_learned_before"] = learned_clicks_;
  if (const auto dates = ledger_.dates()) {
    record["first_event"] = table::format_time(dates->first);
    record["last_event"] = table::format_time(dates->second);
  }
  if (counter_) {
    model_.scoring = {counter_->all(), std::move(scoring_.scorer)};
    const Trends& trends = model_.scoring.counts.trends;
    if (trends.clock().dated != 0) record["half_life_days"] = half_life_days(trends);
  }
  if (fit_.checked > 0) {
    const auto figures = [](const Merit& merit) {
      return Json{{"recall@20", merit.recall}, {"mrr@20", merit.mrr}};
    };
    record["scorer"] = {{"checked_on", fit_.checked},
                        {"before", figures(fit_.before)},
                        {"after", figures(fit_.after)},
                        {"kept", fit_.kept}};
  }
  model_.ledger = std::move(ledger_);
  model_.training = record.dump();
}

}  // namespace onward::sessions
