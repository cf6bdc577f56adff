#pragma once

#include <optional>
#include <string>
#include <vector>

#include "onward/base/stopwatch.h"
#include "onward/cli/command.h"
#include "onward/workflow/run.h"

// What the `train` commands share.
namespace onward::cli {

struct TrainingOptions {
  std::string output, recipe, report;
  std::optional<std::size_t> epochs, batch, dim, seed;
  std::optional<double> learning_rate;
  std::vector<std::string> assignments;
  Device device;
  bool force = false;

  // The settings that the user gave replace any of these `changes`.
  workflow::TrainingRun run(Json changes = Json::object()) const;
  // A run's summary, headed by the model's path.
  Json with_path(const Json& summary) const;
};

void add_training_options(Command& command, TrainingOptions& options);

// Shows progress on standard error: a bar on a terminal, and a line now and then in a log.
// From the first step on, Ctrl-C stops training with a word on how to resume.
class TerminalMonitor final : public Monitor {
 public:
  TerminalMonitor();
  ~TerminalMonitor() override;
  TerminalMonitor(const TerminalMonitor&) = delete;
  TerminalMonitor& operator=(const TerminalMonitor&) = delete;

  void on_note(const std::string& message) override;
  void on_step(const Progress& progress) override;
  Next on_epoch(const EpochResult& result) override;

 private:
  void clear_bar() const;

  bool on_terminal_;
  Stopwatch since_shown_;
  Progress latest_{};
};

// A bar, with the loss and the pace.
std::string progress_line(const Progress& progress);

// The loss and the validation figures, on one line.
std::string epoch_figures(const EpochResult& result);
// Those, between the stage and its time.
std::string epoch_line(const EpochResult& result);

// Prints the warning that belongs beside an evaluation's figures, if there is one.
void print_warning(const Json& result);

// Prints a training summary without the history, which the monitor has already shown.
void print_training(const Json& summary);

}  // namespace onward::cli
