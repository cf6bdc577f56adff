#include <nlohmann/json.hpp>

#include "onward/base/output_file.h"
#include "onward/cli/commands.h"
#include "onward/cli/job.h"
#include "onward/cli/options.h"
#include "onward/cli/terminal.h"
#include "onward/cli/training.h"
#include "onward/workflow/model_output.h"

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

void add_sessions_add(Command& sessions) {
  struct Addition {
    std::string model, output;
    ItemOptions items;
    Device device;
    bool force = false;
  };
  const auto arguments = std::make_shared<Addition>();
  Command command = sessions.command("add", "Add a catalogue's new items to a model, with no training");
  command.option("MODEL", arguments->model, "A session model that was trained with --items").required();
  add_item_options(command, arguments->items);
  command.find("--items").required();
  command.option("-o,--output", arguments->output, "The model to write, which may be MODEL").required();
  command.flag("--force", arguments->force, "Replace the model at that path even if it knows much more");
  add_compute_options(command, arguments->device);
  command.action([arguments] {
    const workflow::ItemSource items{arguments->items.path, arguments->items.columns};
    check_output(arguments->output, {arguments->items.path}, FileKind::kSessionModel);
    sessions::Model model = sessions::load_model(arguments->model, arguments->device);
    const std::size_t before = model.items.size();
    model = add_items(std::move(model), items, notes());
    workflow::save_model(model, arguments->output, arguments->force);
    return Json{{"output", arguments->output},
                {"items", model.items.size()},
                {"new_items", model.items.size() - before}};
  });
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
  add_sessions_add(sessions);
}

}  // namespace onward::cli
