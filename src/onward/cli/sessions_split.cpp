#include "onward/cli/sessions_split.h"

#include <memory>
#include <nlohmann/json.hpp>

#include "onward/cli/log_options.h"
#include "onward/clicks/split.h"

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
  command.action([args] {
    clicks::prepare_split_folder(args->folder, args->paths);
    clicks::read_for_split(args->log, args->split);
    const clicks::Log log = read_log_aloud(args->paths, args->log);
    Json summary = clicks::split_log(log, args->split, args->folder);
    summary["log"] = log.summary();
    return summary;
  });
}

void add_check(Command command) {
  const auto args = add_log_arguments(command);
  command.action([args] { return read_log_aloud(args->paths, args->log).summary(); });
}

}  // namespace

void add_sessions_split(Command& sessions) {
  add_split(sessions.command("split", "Split a click log by time into a training and a test set"));
  add_check(
      sessions.command("check", "Read a click log, and show its columns, its size and what is skipped"));
}

}  // namespace onward::cli
