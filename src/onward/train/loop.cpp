#include "onward/train/loop.h"

#include <cmath>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <optional>
#include <utility>

#include "onward/base/error.h"
#include "onward/base/parallel.h"
#include "onward/base/stopwatch.h"
#include "onward/train/history.h"

namespace onward {
namespace {

class Loop {
 public:
  Loop(Task& task, Optimiser& optimiser, const LoopSettings& settings, Monitor& monitor, Json& history)
      : task_(task), optimiser_(optimiser), settings_(settings), monitor_(monitor), history_(history) {
    if (settings.judge_by.empty()) return;
    for (const Parameter& parameter : task.parameters())
      best_.add("best." + parameter.name, parameter.value.rows, parameter.value.cols);
  }

  LoopTotals run() {
    history_ = Json::array();
    if (!ranks_.all_have(fingerprint_))
      throw InputError("the ranks have different data or settings; give each the same command and files");
    const double first_size = weight_size();
    if (ranks_.leads()) resume();
    share_resumed_state();
    for (std::size_t stage = 0; stage < stages_.size(); ++stage) {
      (stage < history_.size() ? steps_before_ : steps_to_run_) += stages_[stage].steps;
    }
    std::vector<EpochResult> epochs;
    for (const Json& record : history_) epochs.push_back(epoch_result(record, epochs.size() + 1, 0));

    std::optional<std::size_t> closed_from;
    for (std::size_t stage = history_.size(); stage < stages_.size(); ++stage) {
      if (stages_[stage].closing) {
        closed_from = restore_best();
        run_stage(stage);
      } else if (stopped_) {
        steps_to_run_ -= stages_[stage].steps;
      } else {
        epochs.push_back(run_stage(stage));
      }
    }
    const std::size_t last = restore_best();
    LoopTotals totals{transitions_, clock_.seconds(), closed_from.value_or(last),
                      steps_run_,   ranks_.count(),   exchange_.exchanged()};
    totals.epochs = std::move(epochs);
    find_faults(totals, history_[last].at("loss"), weight_size() - first_size);
    return totals;
  }

 private:
  EpochResult run_stage(std::size_t stage) {
    const Stopwatch stage_clock;
    Json record{{"stage", stages_[stage].name}, {"loss", train(stage)}};
    check_weights(stage);
    if (Json figures = task_.validate(); !figures.is_null()) record["validation"] = std::move(figures);
    history_.push_back(record);
    if (best_.size() > 0 && best_stage() == stage) copy_values(task_.parameters(), best_);
    if (settings_.patience > 0 && history_.size() > best_stage() + settings_.patience) stopped_ = true;
    if (!stopped_ && stage + 1 < stages_.size() && ranks_.leads()) save_checkpoint();

    EpochResult result = epoch_result(record, stages_[stage].closing ? 0 : stage + 1, stage_clock.seconds());
    // One rank's monitor stops them all.
    if (ranks_.total(monitor_.on_epoch(result) == Monitor::Next::kStop ? 1 : 0) > 0) stopped_ = true;
    return result;
  }

  // The latest, if there is nothing to judge by.
  std::size_t best_stage() const {
    if (settings_.judge_by.empty() || !history_.back().contains("validation")) return history_.size() - 1;
    std::size_t best = 0;
    double least = INFINITY;
    for (std::size_t stage = 0; stage < history_.size(); ++stage) {
      const double cost = history_[stage].at("validation").at(settings_.judge_by).get<double>() *
                          (settings_.higher_is_better ? -1 : 1);
      if (cost < least + settings_.margin) best = stage;
      least = std::min(least, cost);
    }
    return best;
  }

  std::size_t restore_best() {
    const std::size_t best = best_stage();
    if (best + 1 < history_.size()) {
      copy_values(best_, task_.parameters());
      monitor_.on_note(
          fmt::format("keeping {}, which had the best {}", stages_[best].name, settings_.judge_by));
    }
    return best;
  }

  // Of each parameter.
  HostMatrix sums_of_squares() const {
    for (const Parameter& parameter : task_.parameters())
      tape_.backend().elements->sum_of_squares(sums_of_squares_.slice(parameter.number, 1), parameter.value);
    return tape_.backend().transfers->download(sums_of_squares_);
  }

  // The largest root mean square of a matrix of weights.
  double weight_size() const {
    const HostMatrix sums = sums_of_squares();
    double largest = 0;
    for (const Parameter& parameter : task_.parameters()) {
      const Matrix weights = parameter.value;
      if (weights.rows > 1 && weights.cols > 1)
        largest = std::max(largest, double{sums[parameter.number]} / weights.size());
    }
    return std::sqrt(largest);
  }

  void find_faults(LoopTotals& totals, double loss, double growth) const {
    // Cosine scores bound the loss however wild the weights are. Sound weights stay near 1 or below, and
    // wander by less than this in millions of steps.
    const double most_growth = std::max(10.0, 0.05 * std::sqrt(steps_before_ + steps_run_));
    const double guessing = task_.guessing_loss();
    // Dropout alone moves the loss of one example by several nats.
    const double noise = 1 + 10 / std::sqrt(stage_transitions_);
    if (loss > 1.5 * std::max(first_loss_, guessing) + noise) {
      totals.divergence = fmt::format("the loss rose from {:.3g} to {:.3g}", first_loss_, loss);
    } else if (growth > most_growth) {
      totals.divergence = fmt::format("the weights grew to a size of {:.3g}", weight_size());
    }
    if (!totals.divergence.empty()) return monitor_.on_note("training diverged: " + totals.divergence);
    // A tiny log gives too few steps to get far, but its loss falls fast.
    totals.no_better_than_guessing =
        !settings_.continuing && guessing > 0 && loss > std::max(0.99 * guessing, 0.75 * first_loss_);
    if (totals.no_better_than_guessing) {
      monitor_.on_note(
          fmt::format("the model has learned next to nothing: its loss is {:.3f}, and guessing gives {:.3f}. "
                      "It needs more data or epochs, or another learning rate",
                      loss, guessing));
    }
  }

  // Returns the mean loss.
  double train(std::size_t stage) {
    const std::size_t steps = stages_[stage].steps, slots = 2 * thread_count();
    task_.start_stage(stage, slots);
    const std::size_t read_every = std::min(32 * tape_.backend().batch_factor, LossTally::kMostSteps);
    LossTally::Sum sum;
    Progress progress{.stage = stages_[stage].name};
    for (std::size_t step = 0; step < steps; ++step) {
      // A GPU meanwhile works through the steps that are queued.
      if (step % slots == 0) {
        parallel_tasks(std::min(slots, steps - step),
                       [&](std::size_t slot) { task_.prepare(step + slot, slot); });
      }
      tape_.start_training({settings_.seed, stage, step});
      losses_.add(task_.forward(tape_, step % slots));
      optimiser_.step(exchange_.sum(tape_.backward()), task_.rate(step), steps_before_ + ++steps_run_);
      tape_.backend().transfers->submit();

      const std::size_t done = step + 1;
      if (done == 1 || done % read_every == 0 || done == steps) {
        const LossTally::Sum latest = losses_.take(ranks_);
        if (!std::isfinite(latest.nats)) refuse_divergence("the loss", stage);
        if (stage == 0 && step == 0) first_loss_ = latest.nats / latest.transitions;
        sum = {sum.nats + latest.nats, sum.transitions + latest.transitions};
        transitions_ += latest.transitions;
        progress.loss = sum.nats / sum.transitions;
        progress.transitions_per_second = transitions_ / clock_.seconds();
      }
      progress.fraction = static_cast<double>(done) / steps;
      progress.seconds_left = clock_.seconds() * (steps_to_run_ - steps_run_) / steps_run_;
      monitor_.on_step(progress);
    }
    stage_transitions_ = sum.transitions;
    return progress.loss;
  }

  // No loss would show what the last step did, or what became of rows that no later batch used.
  void check_weights(std::size_t stage) const {
    const HostMatrix sums = sums_of_squares();
    for (const Parameter& parameter : task_.parameters()) {
      if (!std::isfinite(sums[parameter.number])) refuse_divergence(parameter.name, stage);
    }
  }

  [[noreturn]] void refuse_divergence(const std::string& what, std::size_t stage) const {
    throw InputError("training diverged: {} became NaN or infinite in {}; lower the learning rate", what,
                     stages_[stage].name);
  }

  bool checkpoint_is_due() const {
    constexpr double kWeightsPerSecond = 30e6, kNegligibleShare = 0.01;
    double seconds_to_write = 0;
    for (const Parameter& parameter : task_.parameters())
      seconds_to_write += parameter.value.size() / kWeightsPerSecond;
    const double waited = since_checkpoint_.seconds();
    // A huge model that learns from a small log would spend most of its time writing.
    if (waited < seconds_to_write) return false;
    return waited >= settings_.checkpoint_seconds ||
           std::max(seconds_to_write, last_write_seconds_) <= kNegligibleShare * waited;
  }

  void save_checkpoint() {
    if (settings_.checkpoint.empty() || !checkpoint_is_due()) return;
    const Stopwatch write_clock;
    ModelWriter file = task_.snapshot(history_);
    file.describe("checkpoint", {{"run", run_name_}, {"history", history_}, {"first_loss", first_loss_}});
    file.add(optimiser_.state());
    file.add(best_);
    try {
      file.write(settings_.checkpoint);
    } catch (const std::runtime_error& error) {
      monitor_.on_note(fmt::format("{}; training goes on without this checkpoint", error.what()));
    }
    last_write_seconds_ = write_clock.seconds();
    since_checkpoint_ = {};
  }

  void resume() {
    if (settings_.checkpoint.empty() || !std::filesystem::exists(settings_.checkpoint)) return;
    try {
      ModelReader file(settings_.checkpoint);
      const Json checkpoint = file.description("checkpoint");
      if (checkpoint.at("run") != run_name_) {
        return monitor_.on_note(
            fmt::format("{} is from a run with other data or settings, so this one starts afresh "
                        "and replaces it after its first epoch",
                        settings_.checkpoint));
      }
      file.read(task_.parameters());
      file.read(optimiser_.state());
      file.read(best_);
      history_ = checkpoint.at("history");
      first_loss_ = checkpoint.value("first_loss", 0.0);
    } catch (const InputError& error) {
      throw InputError("cannot resume; delete the checkpoint to start afresh. {}", error.what());
    }
    monitor_.on_note(
        fmt::format("resuming from {} after {}", settings_.checkpoint, stages_[history_.size() - 1].name));
  }

  // So the other ranks need not reach the checkpoint, and there may be any number of them.
  void share_resumed_state() {
    history_ = Json::parse(ranks_.copy_from(0, history_.dump()));
    if (history_.empty()) return;
    for (const Parameters* parameters : {&task_.parameters(), &optimiser_.state(), &std::as_const(best_)}) {
      for (const Parameter& parameter : *parameters)
        parameter.edit(
            [&](const HostMatrix& values) { ranks_.broadcast(std::as_writable_bytes(values), 0); });
    }
  }

  Task& task_;
  Optimiser& optimiser_;
  const LoopSettings& settings_;
  Monitor& monitor_;
  Json& history_;
  const std::vector<Stage> stages_ = task_.stages();
  const Ranks& ranks_ = task_.ranks();
  const std::uint64_t fingerprint_ = task_.fingerprint();
  const std::string run_name_ = fmt::format("{:016x}", fingerprint_);
  GradientExchange exchange_{ranks_, task_.parameters()};
  Tape tape_{task_.parameters().backend()};
  Parameters best_{tape_.backend()};
  LossTally losses_{tape_.backend()};
  const OwnedMatrix sums_of_squares_ = tape_.backend().matrix(task_.parameters().size(), 1);
  const Stopwatch clock_;
  Stopwatch since_checkpoint_;
  double first_loss_ = 0, last_write_seconds_ = 0;
  bool stopped_ = false;
  std::size_t steps_before_ = 0, steps_to_run_ = 0, steps_run_ = 0, transitions_ = 0, stage_transitions_ = 1;
};

}  // namespace

Json LoopTotals::faults() const {
  Json faults = Json::object();
  if (!divergence.empty()) faults["diverged"] = divergence;
  if (no_better_than_guessing) faults["no_better_than_guessing"] = true;
  return faults;
}

LoopTotals run_training(Task& task, Optimiser& optimiser, const LoopSettings& settings, Monitor& monitor,
                        Json& history) {
  return Loop(task, optimiser, settings, monitor, history).run();
}

}  // namespace onward
