#include "onward/cli/training.h"

#include <unistd.h>

#include <csignal>
#include <nlohmann/json.hpp>

#include "onward/base/error.h"
#include "onward/cli/options.h"
#include "onward/cli/terminal.h"

namespace onward::cli {
namespace {

volatile std::sig_atomic_t interrupted = 0;

void on_interrupt(int /*signal*/) {
  interrupted = 1;
  std::signal(SIGINT, SIG_DFL);  // A second Ctrl-C does not wait.
}

std::string pace(const Progress& progress) {
  const long left = std::lround(progress.seconds_left);
  return fmt::format("{:.0f}/s  {}:{:02} left", progress.transitions_per_second, left / 60, left % 60);
}

}  // namespace

workflow::TrainingRun TrainingOptions::run(Json changes) const {
  for (const std::string& assignment : assignments) {
    const std::size_t equals = assignment.find('=');
    if (equals == std::string::npos) throw InputError("--set takes NAME=VALUE, not '{}'", assignment);
    const std::string text = assignment.substr(equals + 1);
    const Json value = Json::parse(text, nullptr, false);
    changes[assignment.substr(0, equals)] = value.is_discarded() ? Json(text) : value;
  }
  if (epochs) changes["epochs"] = *epochs;
  if (batch) changes["batch"] = *batch;
  if (dim) changes["dim"] = *dim;
  if (seed) changes["seed"] = *seed;
  if (learning_rate) changes["learning_rate"] = *learning_rate;
  return {.output = output,
          .recipe = recipe,
          .changes = changes,
          .device = device,
          .report_path = report,
          .force = force};
}

Json TrainingOptions::with_path(const Json& summary) const {
  Json all{{"model", output}};
  all.update(summary);
  return all;
}

void add_training_options(Command& command, TrainingOptions& options) {
  command.option("-o,--output", options.output, "The model file to write").required();
  command
      .option("--recipe", options.recipe,
              "The most accurate settings, or the published ones (default: tuned)")
      .choices({"tuned", "paper"});
  command.option("--epochs", options.epochs, "Passes over the data (default: the recipe's)");
  command.option("--batch", options.batch, "Examples in a step (default: the recipe's)");
  command.option("--dim", options.dim, "Width of the vectors (default: the recipe's)");
  command.option("--learning-rate", options.learning_rate,
                 "The highest rate of the schedule (default: the recipe's)");
  command.option("--seed", options.seed, "The same seed and thread count give the same model (default: 1)");
  command
      .option("--set", options.assignments, "NAME=VALUE: change any other setting of the recipe; repeatable")
      .one_value_at_a_time();
  command.flag("--force", options.force,
               "Write the model even if it diverged, or lacks much of what the one at that path knew");
  add_report_option(command, options.report);
  add_compute_options(command, options.device);
}

TerminalMonitor::TerminalMonitor() : on_terminal_(::isatty(STDERR_FILENO) != 0) {}

TerminalMonitor::~TerminalMonitor() {
  clear_bar();
  std::signal(SIGINT, SIG_DFL);
}

void TerminalMonitor::clear_bar() const {
  if (on_terminal_) std::fputs("\r\x1b[K", stderr);
}

void TerminalMonitor::on_note(const std::string& message) {
  clear_bar();
  note(message);
}

void TerminalMonitor::on_step(const Progress& progress) {
  if (interrupted != 0)
    throw std::runtime_error("interrupted; the same command resumes from the last checkpoint");
  if (latest_.stage.empty()) std::signal(SIGINT, on_interrupt);
  latest_ = progress;
  if (since_shown_.seconds() < (on_terminal_ ? 0.1 : 10)) return;
  since_shown_ = {};
  clear_bar();
  std::fprintf(stderr, on_terminal_ ? "%s" : "%s\n", progress_line(progress).c_str());
}

Monitor::Next TerminalMonitor::on_epoch(const EpochResult& result) {
  on_note(fmt::format("{}  {}", epoch_line(result), pace(latest_)));
  since_shown_ = {};
  return Next::kGoOn;
}

std::string progress_line(const Progress& progress) {
  constexpr std::size_t kWidth = 16;
  const std::string bar(static_cast<std::size_t>(progress.fraction * kWidth), '#');
  return fmt::format("{} [{:.<{}}] {:3.0f}%  loss {:.3f}  {}", progress.stage, bar, kWidth,
                     100 * progress.fraction, progress.loss, pace(progress));
}

std::string epoch_figures(const EpochResult& result) {
  std::string line = fmt::format("loss {:.3f}", result.loss);
  if (!result.validation.empty()) line += "  validation";
  for (const auto& [name, value] : result.validation) line += fmt::format(" {} {:.4f}", name, value);
  return line;
}

std::string epoch_line(const EpochResult& result) {
  return fmt::format("{}  {}  {:.1f} s", result.stage, epoch_figures(result), result.seconds);
}

void print_warning(const Json& result) {
  if (result.contains("warning")) fmt::print("\nWarning: {}.\n", result["warning"].get<std::string>());
}

void print_training(const Json& summary) {
  Json shown = summary;
  shown.erase("history");
  shown.erase("input");
  print_fields(shown);
}

}  // namespace onward::cli
