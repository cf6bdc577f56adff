#include "onward/sessions/training/calibrate.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "onward/sessions/data/events.h"

namespace onward::sessions {
namespace {

constexpr double kStep = 0.75, kMostShift = 5;
// Fewer would choose by chance. The most are enough to tell a good epoch from a poor one, and are scored in a
// small part of one.
constexpr std::size_t kLeastExamples = 100, kMostExamples = 10'000;

}  // namespace

Validation::Validation(Model& model, const clicks::Log& log, const HoldOut& split,
                       std::optional<double> settled)
    : model_(model), ranks_(*log.share.ranks), settled_(settled) {
  for (const std::size_t session : split.held_out) {
    if (split.first_examples[session] + kMostExamples >= split.older + split.newest)
      add_session(sessions_, log.sessions, session);
  }
  sessions_ = renumber(std::move(sessions_), log, model.items);
  examples_ = ranks_.total(sessions_.values.size() - sessions_.size());
  const Settings& settings = model.network.settings();
  if (!settled && (!settings.repeat_bonus || !settings.calibrate || examples_ < kLeastExamples)) settled_ = 0;
}

Json Validation::figures() const {
  if (examples_ == 0) return nullptr;
  const Recommender recommender(model_);
  // Epochs that compete are compared as they would be shipped.
  const bool chooses = !settled_ && model_.network.settings().keep_best;
  const double shift = chooses ? choose_shift(recommender) : settled_.value_or(0);
  const Accuracy shifted = accuracy(recommender, shift);
  Json figures{{"recall@20", shifted.recall}, {"mrr@20", shifted.mrr}};
  if (chooses) figures["repeat_shift"] = shift;
  return figures;
}

double Validation::repeat_shift() const { return settled_ ? *settled_ : choose_shift(Recommender(model_)); }

void Validation::with_shift(double shift, const std::function<void()>& body) const {
  if (shift == 0) return body();
  const float learned = model_.network.repeat_bias();
  model_.network.set_repeat_bias(static_cast<float>(learned + shift));
  body();
  model_.network.set_repeat_bias(learned);
}

Accuracy Validation::accuracy(const Recommender& recommender, double shift) const {
  Accuracy own;
  if (!sessions_.empty()) with_shift(shift, [&] { own = evaluate(recommender, sessions_).all; });
  const double weight = static_cast<double>(own.examples) / examples_;
  std::array means{weight * own.recall, weight * own.mrr};
  ranks_.sum(means);
  return {examples_, means[0], means[1]};
}

// Walks uphill in coarse steps. The top of a parabola through the last three is steadier than a finer search.
double Validation::choose_shift(const Recommender& recommender) const {
  const auto quality_at = [&](double shift) {
    const Accuracy shifted = accuracy(recommender, shift);
    return shifted.recall + shifted.mrr;
  };
  double middle = kStep, below = quality_at(0), at = quality_at(middle), above = quality_at(middle + kStep);
  while (above > at && middle < kMostShift) {
    middle += kStep;
    below = std::exchange(at, std::exchange(above, quality_at(middle + kStep)));
  }
  const double bend = below - 2 * at + above;
  if (bend >= 0) return above > below ? middle + kStep : middle - kStep;
  return middle + kStep * std::clamp((below - above) / (2 * bend), -1.0, 1.0);
}

}  // namespace onward::sessions
