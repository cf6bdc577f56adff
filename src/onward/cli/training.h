#pragma once

#include <optional>
#include <string>
#include <vector>

#include "onward/base/stopwatch.h"
#include "onward/cli/command.h"
#include "onward/train/monitor.h"

// What the `train` commands share.
namespace onward::cli {

struct SettingOptions {
  std::optional<std::size_t> epochs, batch, dim, seed;
  std::optional<double> learning_rate;
  std::vector<std::string> assignments;

  // The settings that the user gave, by name.
  Json changes() const;
};

void add_setting_options(Command& command, SettingOptions& options);

// Shows progress on standard error: a bar on a terminal, and a line now and then in a log.
// While it lives, Ctrl-C stops training with a word on how to resume.
class TerminalMonitor final : public Monitor {
 public:
  TerminalMonitor();
  ~TerminalMonitor() override;
  TerminalMonitor(const TerminalMonitor&) = delete;
  TerminalMonitor& operator=(const TerminalMonitor&) = delete;

  void on_note(const std::string& message) override;
  void on_step(const Progress& progress) override;
  void on_stage(const Json& record, double seconds) override;

 private:
  void clear_bar() const;

  bool on_terminal_;
  Stopwatch since_shown_;
  Progress latest_{};
};

// A bar, with the loss and the pace.
std::string progress_line(const Progress& progress);

// The loss and validation figures of a stage's record, on one line.
std::string stage_figures(const Json& record);

// Prints a training summary without the history, which the monitor has already shown.
void print_training(const Json& summary);

}  // namespace onward::cli
