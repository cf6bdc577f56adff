#pragma once

#include <string>

#include "onward/store/model_file.h"
#include "onward/train/exchange.h"
#include "onward/train/loss_tally.h"
#include "onward/train/monitor.h"
#include "onward/train/optimiser.h"

namespace onward {

// A stretch of training that ends in a checkpoint: an epoch, or a closing pass.
struct Stage {
  std::string name;
  std::size_t steps;
  // It follows the epochs, even if they were cut short, and starts from the best weights so far.
  bool closing = false;
};

// What the one training loop needs to know of a model and its data. Everything random must follow from the
// seed, the stage and the step, so that a resumed run ends exactly as an unbroken one.
class Task {
 public:
  virtual ~Task() = default;

  // With several, each runs the loop on its share of every batch, and the loop sums their gradients. So
  // forward() scales its loss by the whole batch, and every other answer is the same on all ranks.
  virtual const Ranks& ranks() const { return Ranks::alone(); }
  virtual const Parameters& parameters() const = 0;
  virtual std::vector<Stage> stages() const = 0;
  // Differs between runs with other data or settings.
  virtual std::uint64_t fingerprint() const = 0;
  // The mean loss of a model to which all choices are equally likely.
  virtual double guessing_loss() const = 0;

  virtual void start_stage(std::size_t stage, std::size_t slots) = 0;
  // Builds a step's batch in one of the slots. Several threads call this at once.
  virtual void prepare(std::size_t step, std::size_t slot) = 0;
  virtual StepLoss forward(Tape& tape, std::size_t slot) = 0;
  virtual float rate(std::size_t step) const = 0;
  // Figures on data that has not been trained on, or null if there is none.
  virtual Json validate() = 0;

  // The model as it stands, with the records of the stages so far.
  virtual ModelWriter snapshot(const Json& history) = 0;
};

struct LoopSettings {
  std::uint64_t seed;
  // Written after each stage but the last, unless that would take longer than the work that it saves. Resumed
  // from if it belongs to this run. Empty for none. Only the leading rank uses it.
  std::string checkpoint;
  // The name of a validation figure. The run ends with the weights of the stage where it was best.
  std::string judge_by{};
  // Stops after so many stages in a row that did not better that figure, or never if 0.
  std::size_t patience = 0;
  // For models whose epochs take little longer than writing a checkpoint: the least time between two, unless
  // they cost next to nothing.
  double checkpoint_seconds = 0;
  bool higher_is_better = false;  // Of the figure to judge by.
  double margin = 0;              // A later stage is preferred unless its figure is worse by so much.
  bool continuing = false;        // The model has learned before, whatever its loss on this data.
};

struct LoopTotals {
  std::size_t transitions = 0;
  double seconds = 0;          // With batch building, validation and checkpoints.
  std::size_t kept_stage = 0;  // Whose weights the model has, or its closing stage started from.
  std::size_t steps = 0, ranks = 1;
  Exchanged exchanged{};
  std::string divergence{};  // What shows that the weights are useless though finite, if anything does.
  bool no_better_than_guessing = false;
  std::vector<EpochResult> epochs{};  // Without a closing pass.

  // Those two, where they hold, for a model's record of its training.
  Json faults() const;

  double transitions_per_second() const { return static_cast<double>(transitions) / seconds; }
};

// Runs the task's stages, and leaves the record of each in `history`.
LoopTotals run_training(Task& task, Optimiser& optimiser, const LoopSettings& settings, Monitor& monitor,
                        Json& history);

}  // namespace onward
