#include <nlohmann/json.hpp>

#include "onward/base/parallel.h"
#include "onward/cli/commands.h"
#include "onward/cli/compute_options.h"
#include "onward/cli/item_options.h"
#include "onward/cli/job.h"
#include "onward/cli/log_options.h"
#include "onward/cli/report_option.h"
#include "onward/cli/training.h"
#include "onward/report/findings.h"
#include "onward/sessions/starting_model.h"
#include "onward/train/model_output.h"

namespace onward::cli {
namespace {

struct Arguments {
  std::vector<std::string> logs;
  std::string output, from, recipe;
  SettingOptions settings;
  clicks::LogOptions log_options;
  ItemOptions item_options;
  ReportOption report;
  Device device;
};

sessions::Model starting_model(const Arguments& arguments, const Json& changes, const clicks::Log& log) {
  std::optional<sessions::Model> previous;
  if (!arguments.from.empty()) previous.emplace(sessions::load_model(arguments.from));
  return starting_model(previous ? &*previous : nullptr, log, arguments.recipe, changes, arguments.device);
}

// Any rank but the leader only does its share of the work.
Json follow(const Arguments& arguments) {
  const clicks::Log log = clicks::read_log(arguments.logs, arguments.log_options);
  Monitor silent;
  return train(starting_model(arguments, arguments.settings.changes(), log), log, "", silent).summary();
}

Json run(const Arguments& arguments) {
  std::vector<std::string> inputs = arguments.logs;
  inputs.push_back(arguments.item_options.path);
  const ModelOutput output(arguments.output, inputs);
  arguments.report.check({inputs, {arguments.output, arguments.from}});
  const Json changes = arguments.settings.changes();
  const clicks::Log log = read_log_aloud(arguments.logs, arguments.log_options);
  sessions::Model model = starting_model(arguments, changes, log);
  arguments.item_options.describe(model.items);

  Json findings;
  const auto on_held_out = [&](const sessions::Model& so_far) {
    // The baselines would need the whole log.
    if (arguments.report.wanted() && log.share.is_whole()) findings = report::held_out_findings(so_far, log);
  };
  if (job().count() > 1) note(fmt::format("Ranks: {}, threads of each: {}", job().count(), thread_count()));
  TerminalMonitor monitor;
  const sessions::Trained trained = train(std::move(model), log, output.checkpoint(), monitor, on_held_out);
  output.finish(to_file(trained.model));
  if (arguments.report.wanted())
    arguments.report.write("sessions", arguments.output, to_json(trained.model.network.settings()),
                           trained.model.training, findings);

  Json summary{{"model", arguments.output}};
  summary.update(trained.summary());
  summary["input"] = log.summary();
  return summary;
}

}  // namespace

void add_sessions_train(Command& sessions) {
  const auto arguments = std::make_shared<Arguments>();
  Command command = sessions.command("train", "Learn a recommender from click logs. Run it again to resume");
  command.option("LOG", arguments->logs, "Event logs, or sessions as lines").required();
  command.option("-o,--output", arguments->output, "The model file to write").required();
  command
      .option("--recipe", arguments->recipe,
              "The most accurate settings, or the published ones (default: tuned)")
      .choices({"tuned", "paper"});
  add_setting_options(command, arguments->settings);
  command.option("--from", arguments->from, "A model to train further, in its own recipe; new items join it");
  arguments->report.add_to(command);
  add_item_options(command, arguments->item_options);
  add_log_options(command, arguments->log_options);
  add_compute_options(command, arguments->device);
  const auto action = [arguments] {
    arguments->log_options.ranks = &job();
    return job().leads() ? run(*arguments) : follow(*arguments);
  };
  command.action(action, print_training, Processes::kMany);
}

}  // namespace onward::cli
