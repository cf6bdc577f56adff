#include <memory>
#include <nlohmann/json.hpp>

#include "onward/cli/commands.h"
#include "onward/cli/options.h"
#include "onward/cli/terminal.h"

namespace onward::cli {
namespace {

struct Arguments {
  std::vector<std::string> paths;
  clicks::LogOptions log;
  clicks::SplitOptions split;
  std::string folder;
};

std::shared_ptr<Arguments> add_log_arguments(Command& command) {
  auto args = std::make_shared<Arguments>();
  command.option("LOG", args->paths, "Click logs, or - for standard input").required();
  add_log_options(command, args->log);
  command.threads_option();
  return args;
}

void add_split(Command command) {
  const auto args = add_log_arguments(command);
  clicks::SplitOptions& split = args->split;
  command.option("-o,--output", args->folder, "The folder for train.csv and test.csv").required();
  const Option fraction =
      command.option("--test-fraction", split.test_fraction, "Test on this share of the sessions, the newest")
          .range(1e-9, 1);
  const Option days =
      command.option("--test-days", split.test_days, "Test on the sessions that end in the last days")
          .range(1e-9, 1e5)
          .excludes(fraction);
  command.option("--test-from", split.test_from, "Test on the sessions that end at this time or later")
      .excludes(fraction)
      .excludes(days);
  command.option("--min-length", split.min_length, "Leave out sessions with fewer clicks").range(1, 1e9);
  command.flag("--known-items", split.known_items, "Leave out test clicks on items that training lacks");
  command.option("--train-fraction", split.train_fraction, "Train on this share of the examples, the newest")
      .range(1e-9, 1);
  command.action(
      [args] { return workflow::split_log(args->paths, args->log, args->split, args->folder, notes()); });
}

void add_check(Command command) {
  const auto args = add_log_arguments(command);
  command.action([args] { return workflow::read_log(args->paths, args->log, notes()).summary(); });
}

}  // namespace

void add_sessions_split(Command& sessions) {
  add_split(sessions.command("split", "Split a click log by time into a training and a test set"));
  add_check(
      sessions.command("check", "Read a click log, and show its columns, its size and what is skipped"));
}

}  // namespace onward::cli
