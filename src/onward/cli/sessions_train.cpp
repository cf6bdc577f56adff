#include <nlohmann/json.hpp>

#include "onward/cli/commands.h"
#include "onward/cli/job.h"
#include "onward/cli/options.h"
#include "onward/cli/training.h"

namespace onward::cli {
namespace {

struct SessionTraining {
  std::vector<std::string> logs;
  std::string from;
  TrainingOptions training;
  clicks::LogOptions log_options;
  ItemOptions item_options;
};

Json run(SessionTraining arguments) {
  arguments.log_options.ranks = &job();
  const workflow::TrainingRun run = arguments.training.run();
  TerminalMonitor monitor;
  const auto fitted = train_sessions(arguments.logs, arguments.log_options, arguments.item_options.source(),
                                     workflow::StartingModel{arguments.from}, run, monitor);
  return arguments.training.with_path(fitted.summary);
}

}  // namespace

void add_sessions_train(Command& sessions) {
  const auto arguments = std::make_shared<SessionTraining>();
  Command command = sessions.command("train", "Learn a recommender from click logs. Run it again to resume");
  command.option("LOG", arguments->logs, "Event logs, or sessions as lines").required();
  add_training_options(command, arguments->training);
  command.option("--from", arguments->from, "A model to train further, in its own recipe; new items join it");
  add_item_options(command, arguments->item_options);
  add_log_options(command, arguments->log_options);
  command.action([arguments] { return run(*arguments); }, print_training, Processes::kMany);
}

}  // namespace onward::cli
