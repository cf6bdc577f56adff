#pragma once

#include "onward/sessions/model/model.h"
#include "onward/sessions/training/curriculum.h"
#include "onward/sessions/training/fit_scorer.h"
#include "onward/train/monitor.h"

namespace onward::sessions {

// What a run of training does beside the network: it finds what is new in the log, fits the scorer, and
// counts. Until finish() the model ranks by its network alone. If ranks share the log, each makes the same
// calls.
class ScoringRun {
 public:
  // The model has the log's items, with all of its clicks added. It loses those that it had counted before.
  ScoringRun(Model& model, const clicks::Log& log, Monitor& monitor);

  // A flag for each event that the model has learned before, or empty if there are none.
  const std::vector<bool>& learned() const { return learned_; }
  bool knows_some() const { return learned_clicks_ > 0; }
  bool has_scorer() const { return scoring_.scorer.examples() > 0; }

  // While the network has not learned the newest sessions of the split.
  void fit(const HoldOut& split);
  // Gives the model its counts and scorer, and adds to its record of training.
  void finish();

 private:
  void discount_learned_clicks();

  Model& model_;
  const clicks::Log& log_;
  Monitor& monitor_;
  const std::vector<Index> numbers_;
  Scoring scoring_;
  Ledger ledger_;
  std::vector<bool> learned_;
  std::size_t learned_clicks_ = 0;
  std::optional<Timeline> timeline_;
  std::optional<Counter> counter_;
  ScorerFit fit_;
};

}  // namespace onward::sessions
