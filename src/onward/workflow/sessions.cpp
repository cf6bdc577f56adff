#include "onward/workflow/sessions.h"

#include "onward/base/error.h"
#include "onward/base/parallel.h"
#include "onward/base/split_folder.h"
#include "onward/report/findings.h"
#include "onward/sessions/baselines/baselines.h"
#include "onward/sessions/evaluate.h"
#include "onward/sessions/train.h"
#include "onward/workflow/model_output.h"

namespace onward::workflow {
namespace {

void refuse_respelled(const sessions::Items& known, const clicks::Log& log, const char* override) {
  if (const std::string sign = sessions::respelled_ids(known.ids, log.items); !sign.empty()) {
    throw InputError("the log spells the model's items differently: {}. Export the ids as text{}", sign,
                     override);
  }
}

sessions::Model starting_model(const sessions::Model* previous, const clicks::Log& log,
                               const TrainingRun& run) {
  if (previous == nullptr) return sessions::new_model(log, run.recipe_or_default(), run.changes, run.device);
  const std::string& own = previous->network.settings().recipe;
  if (!run.recipe.empty() && run.recipe != own)
    throw InputError("the model to start from has the recipe {}, and keeps it when trained further", own);
  if (!run.force) refuse_respelled(previous->items, log, ", or use --force if they are new items");
  return continued_model(*previous, log, run.changes, run.device);
}

}  // namespace

sessions::Model described(sessions::Model model, const std::optional<ItemSource>& items, Monitor& monitor) {
  if (items) tell(monitor, sessions::ItemTable(items->source, items->columns).describe(model.items));
  return model;
}

clicks::Log read_log(const table::Sources& sources, const clicks::LogOptions& options, Monitor& monitor) {
  clicks::Log log = clicks::read_log(sources, options);
  tell(monitor, log.notes());
  return log;
}

Json split_log(const table::Sources& sources, clicks::LogOptions options, clicks::SplitOptions split,
               const std::string& folder, Monitor& monitor) {
  SplitFolder(folder).prepare(sources.paths(), FileKind::kClickSplit);
  clicks::read_for_split(options, split);
  const clicks::Log log = read_log(sources, options, monitor);
  Json summary = clicks::split_log(log, split, folder);
  summary["log"] = log.summary();
  return summary;
}

Json train_sessions(const table::Sources& sources, clicks::LogOptions options,
                    const std::optional<ItemSource>& items, const StartingModel& start,
                    const TrainingRun& run, Monitor& monitor) {
  // A log may take minutes to read, so wrong settings and outputs are refused first.
  sessions::make_settings(run.recipe_or_default(), 0, run.changes);
  backend_for(run.device, Work::kTraining);
  const Ranks& ranks = *options.ranks;
  std::vector<std::string> inputs = sources.paths();
  if (items) inputs.push_back(items->source.path());
  std::optional<ModelOutput> output;
  if (ranks.leads()) output.emplace(run, inputs, FileKind::kSessionModel);

  std::optional<sessions::Model> loaded;
  if (!start.path.empty()) loaded.emplace(sessions::load_model(start.path));
  const sessions::Model* previous = loaded ? &*loaded : start.model;
  const std::size_t old_items = previous != nullptr ? previous->items.size() : 0;
  if (previous != nullptr) {
    options.earlier_clicks = [&known = previous->items](std::string_view id) -> std::size_t {
      const std::optional<Index> item = known.ids.find(id);
      return item ? known.clicks[*item] : 0;
    };
  }
  Monitor silent;
  const clicks::Log log = read_log(sources, options, ranks.leads() ? monitor : silent);
  sessions::Model model = starting_model(previous, log, run);
  loaded.reset();
  if (!ranks.leads()) return train(std::move(model), log, "", silent).summary();

  const std::size_t new_items = model.items.size() - old_items;
  if (new_items > 0 && !items && !(model.items.titles.empty() && model.items.categories.empty())) {
    monitor.on_note(
        fmt::format("New items: {}. They have no title or category until --items gives them one", new_items));
  }
  model = described(std::move(model), items, monitor);

  const Report report = run.report();
  Json findings;
  const auto on_held_out = [&](const sessions::Model& so_far) {
    // The baselines would need the whole log.
    if (report.wanted() && log.share.is_whole()) findings = report::held_out_findings(so_far, log);
  };
  if (ranks.count() > 1)
    monitor.on_note(fmt::format("Ranks: {}, threads of each: {}", ranks.count(), thread_count()));
  const sessions::Trained trained = train(std::move(model), log, output->checkpoint(), monitor, on_held_out);
  output->finish(trained.model);
  if (report.wanted())
    report.write("sessions", to_json(trained.model.network.settings()), trained.model.training, findings);

  Json summary = trained.summary();
  if (old_items > 0) summary["new_items"] = new_items;
  summary["input"] = log.summary();
  return summary;
}

Json evaluate_sessions(const sessions::Recommender& recommender, const table::Sources& tests,
                       const table::Sources& training, const clicks::LogOptions& options,
                       const Report& report, Monitor& monitor) {
  report.check({tests.paths(), training.paths()});
  const sessions::Model& model = recommender.model();
  const clicks::Log test = read_log(tests, options, monitor);
  refuse_respelled(model.items, test, "");
  Json result =
      to_json(evaluate(recommender, sessions::renumber(test.sessions, test.items, model.items.ids)));
  add_learned_share(result, sessions::learned_share(model, test), "sessions", monitor);
  if (!training.empty())
    result["baselines"] = sessions::evaluate_baselines(read_log(training, options, monitor), test);
  if (report.wanted()) {
    report.write("sessions", to_json(model.network.settings()), model.training,
                 {{"measured_on", "the test set"}, {"figures", result}});
  }
  result["input"] = test.summary();
  return result;
}

}  // namespace onward::workflow
