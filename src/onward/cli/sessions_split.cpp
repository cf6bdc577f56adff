#include <memory>
#include <nlohmann/json.hpp>

#include "onward/cli/commands.h"
#include "onward/cli/options.h"
#include "onward/cli/terminal.h"

namespace onward::cli {
namespace {

struct LogArguments {
  std::vector<std::string> paths;
  clicks::LogOptions log;
  clicks::SplitOptions split;
  std::string folder;
};

std::shared_ptr<LogArguments> add_log_arguments(Command& command) {
  auto args = std::make_shared<LogArguments>();
  command.option("LOG", args->paths, "Click logs, or - for standard input").required();
  add_log_options(command, args->log);
  command.threads_option();
  return args;
}

void add_log_split(Command command) {
  const auto args = add_log_arguments(command);
  command.option("-o,--output", args->folder, "The folder for train.csv and test.csv").required();
  command.options(queries::fields_of(args->split));
  command.action(
      [args] { return workflow::split_log(args->paths, args->log, args->split, args->folder, notes()); });
}

void add_check(Command command) {
  const auto args = add_log_arguments(command);
  command.action([args] { return check_summary(workflow::read_log(args->paths, args->log, notes())); });
}

}  // namespace

void add_sessions_split(Command& sessions) {
  add_log_split(sessions.command("split", "Split a click log by time into a training and a test set"));
  add_check(
      sessions.command("check", "Read a click log, and show its columns, its size and what is skipped"));
}

}  // namespace onward::cli
