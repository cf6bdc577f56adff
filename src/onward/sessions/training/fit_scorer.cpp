#include "onward/sessions/training/fit_scorer.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "onward/base/parallel.h"
#include "onward/train/loop.h"

namespace onward::sessions {
namespace {

using Chosen = std::vector<const ScorerTrial*>;

// Fewer would teach only chance.
constexpr std::size_t kLeastTrials = 100;
constexpr std::size_t kOneCheckedIn = 6, kBatch = 32;
// Of a new scorer. Four times as many steps gain nothing.
constexpr std::size_t kEpochs = 8, kLeastSteps = 200, kMostSteps = 1000;
constexpr double kRate = 0.03, kFurtherRate = 0.003;
// Each weight is drawn towards 0 with the force of so many trials.
constexpr double kPrior = 10;

struct Verdict {
  double loss, log_total;
  std::size_t rank;  // From 1, or 0 for an item that the shortlist lacks.
};

std::vector<Verdict> judge(const Scorer& scorer, const Chosen& trials) {
  std::vector<Verdict> verdicts(trials.size());
  parallel_tasks(trials.size(), [&](std::size_t i) {
    const ScorerTrial& trial = *trials[i];
    std::vector<Scored> items(trial.logits.size());
    for (Index j = 0; j < items.size(); ++j) items[j] = {j, trial.logits[j]};
    scorer.adjust(trial.clues, items);
    const float top = std::min_element(items.begin(), items.end())->score, chosen = items[trial.chosen].score;
    double total = 0;
    for (const Scored& item : items) total += std::exp(item.score - top);
    const std::size_t rank = std::count_if(items.begin(), items.begin() + trial.listed,
                                           [&](const Scored& item) { return item.score >= chosen; });
    verdicts[i] = {top + std::log(total) - chosen, top + std::log(total),
                   trial.chosen < trial.listed ? rank : 0};
  });
  return verdicts;
}

Merit merit_of(const Scorer& scorer, const Chosen& trials) {
  Merit merit;
  const double weight = 1.0 / trials.size();
  for (const Verdict& verdict : judge(scorer, trials)) {
    merit.loss += weight * verdict.loss;
    if (verdict.rank == 0 || verdict.rank > 20) continue;
    merit.recall += weight;
    merit.mrr += weight / verdict.rank;
  }
  return merit;
}

// A softmax leaves the level of the scores open. This one makes the chances of a typical session sum to 1.
void set_level(Scorer& scorer, const Chosen& trials) {
  std::vector<Verdict> verdicts = judge(scorer, trials);
  const auto middle = verdicts.begin() + verdicts.size() / 2;
  std::ranges::nth_element(verdicts, middle, {}, &Verdict::log_total);
  scorer.raise_level(-static_cast<float>(middle->log_total));
}

class ScorerTask final : public Task {
 public:
  ScorerTask(const Scorer& scorer, Chosen trials, std::size_t steps, double rate, std::uint64_t seed)
      : scorer_(scorer), trials_(std::move(trials)), steps_(steps), rate_(rate), seed_(seed) {}

  const Parameters& parameters() const override { return scorer_.parameters(); }
  std::vector<Stage> stages() const override { return {{"scorer", steps_}}; }
  std::uint64_t fingerprint() const override { return 0; }
  double guessing_loss() const override { return 0; }

  void start_stage(std::size_t /*stage*/, std::size_t slots) override {
    batches_.resize(slots);
    Random random{seed_, steps_};
    while (order_.size() < steps_ * kBatch) {
      random.shuffle(std::span(trials_));
      order_.append_range(trials_);
    }
  }

  void prepare(std::size_t step, std::size_t slot) override {
    Batch& batch = batches_[slot];
    const auto clear = [](auto&... lists) { (lists.clear(), ...); };
    clear(batch.clues, batch.logits, batch.choices, batch.chosen);
    for (const ScorerTrial* trial : std::span(order_).subspan(step * kBatch, kBatch)) {
      batch.clues.append_range(trial->clues);
      batch.logits.append_range(trial->logits);
      batch.choices.values.resize(batch.logits.size());
      batch.choices.end_row();
      batch.chosen.push_back(trial->chosen);
    }
  }

  StepLoss forward(Tape& tape, std::size_t slot) override {
    const Batch& batch = batches_[slot];
    const Var scores = add(scorer_.forward(tape, batch.clues), tape.constant(batch.logits));
    return {cross_entropy(scores, batch.choices, batch.chosen, 1.0f / kBatch), kBatch, kBatch};
  }

  float rate(std::size_t step) const override { return rate_ * warm_cosine((step + 0.5) / steps_); }
  Json validate() override { return nullptr; }
  ModelWriter snapshot(const Json& /*history*/) override { return ModelWriter("scorer"); }

 private:
  struct Batch {
    std::vector<Clues> clues;
    std::vector<float> logits;
    Jagged<Index> choices;
    std::vector<Index> chosen;
  };

  const Scorer& scorer_;
  Chosen trials_, order_;
  std::size_t steps_;
  double rate_;
  std::uint64_t seed_;
  std::vector<Batch> batches_;
};

// The more a scorer has learned before, the less these trials may move it.
void learn(Scorer& scorer, const Chosen& trials, std::uint64_t seed) {
  const bool is_new = scorer.examples() == 0;
  if (is_new) scorer.initialise(seed);
  const double count = trials.size(), all = count + scorer.examples();
  const std::size_t steps = is_new ? std::clamp(kEpochs * trials.size() / kBatch, kLeastSteps, kMostSteps)
                                   : trials.size() / kBatch + 1;
  ScorerTask task(scorer, trials, steps, is_new ? kRate : kFurtherRate * std::min(1.0, 5 * count / all),
                  seed);
  Adam adam(scorer.parameters(), {.l2 = static_cast<float>(kPrior / all)});
  Monitor silent;
  Json history;
  run_training(task, adam, {.seed = seed, .checkpoint = ""}, silent, history);
  scorer.set_examples(static_cast<float>(all));
}

}  // namespace

ScorerFit fit_scorer(Scorer& scorer, std::span<const ScorerTrial> trials, std::uint64_t seed) {
  Chosen all, lessons, checks;
  for (const ScorerTrial& trial : trials) {
    all.push_back(&trial);
    (trial.session % kOneCheckedIn == 0 ? checks : lessons).push_back(&trial);
  }
  const bool is_new = scorer.examples() == 0;
  ScorerFit fit;
  if (lessons.size() >= kLeastTrials && !checks.empty()) {
    Scorer taught = scorer;
    learn(taught, lessons, seed);
    fit = {checks.size(), merit_of(scorer, checks), merit_of(taught, checks)};
    // The loss is the steadier judge, and the ranks may differ by chance.
    const double chance = 0.5 / std::sqrt(checks.size());
    fit.kept = fit.after.loss < fit.before.loss &&
               fit.after.recall + fit.after.mrr > fit.before.recall + fit.before.mrr - chance;
    if (fit.kept) scorer = std::move(taught);
  }
  if (!all.empty() && (fit.kept || is_new)) set_level(scorer, all);
  return fit;
}

}  // namespace onward::sessions
