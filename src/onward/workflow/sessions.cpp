#include "onward/workflow/sessions.h"

#include "onward/base/error.h"
#include "onward/base/parallel.h"
#include "onward/base/split_folder.h"
#include "onward/report/findings.h"
#include "onward/sessions/baselines/baselines.h"
#include "onward/sessions/model/new_items.h"
#include "onward/sessions/queries/export.h"
#include "onward/sessions/training/evaluate.h"
#include "onward/workflow/model_output.h"

namespace onward::workflow {
namespace {

void refuse_respelled(const sessions::Items& known, const Vocabulary& ids, const char* source,
                      const char* override) {
  if (const std::string sign = sessions::respelled_ids(known.ids, ids); !sign.empty()) {
    throw InputError("{} spells the model's items differently: {}. Export the ids as text{}", source, sign,
                     override);
  }
}

std::vector<std::string> files_of(const table::Sources& sources, const std::optional<ItemSource>& items) {
  std::vector<std::string> files = sources.paths();
  if (items) files.push_back(items->source.path());
  return files;
}

Monitor& leader_only(Monitor& monitor, const Ranks& ranks) {
  static Monitor silent;
  return ranks.leads() ? monitor : silent;
}

// One run of training. Making it checks all that needs no log, which may take minutes to read.
class SessionRun {
 public:
  SessionRun(const TrainingRun& run, const StartingModel& start, const std::vector<std::string>& inputs,
             const Ranks& ranks)
      : run_(run), ranks_(ranks) {
    sessions::make_settings(run.recipe_or_default(), 0, run.changes);
    backend_for(run.device, Work::kTraining);
    if (ranks.leads()) output_.emplace(run, inputs, FileKind::kSessionModel);
    if (!start.path.empty()) {
      previous_ = std::make_shared<const sessions::Model>(sessions::load_model(start.path));
    } else if (start.model != nullptr) {
      previous_.reset(start.model, [](const sessions::Model* /*borrowed*/) {});
    }
    if (previous_ && !run.recipe.empty() && run.recipe != previous_->network.settings().recipe) {
      throw InputError("the model to start from has the recipe {}, and keeps it when trained further",
                       previous_->network.settings().recipe);
    }
  }

  const sessions::Model* previous() const { return previous_.get(); }

  Fitted<sessions::Trained> fit(const sessions::Dataset& dataset, Monitor& monitor) && {
    const clicks::Log& log = dataset.log();
    if (previous_ && !run_.force)
      refuse_respelled(previous_->items, log.items, "the log", ", or use --force if they are new items");
    const sessions::Settings settings =
        previous_ ? sessions::continued_settings(*previous_, run_.changes)
                  : sessions::make_settings(run_.recipe_or_default(), log, run_.changes);
    const std::size_t old_items = previous_ ? previous_->items.size() : 0;

    sessions::FitOptions options{run_.device, std::move(previous_), output_ ? output_->checkpoint() : ""};
    const Report report = run_.report();
    Json findings;
    // The baselines would need the whole log.
    if (report.wanted() && log.share.is_whole())
      options.on_held_out = [&](const auto& so_far) { findings = report::held_out_findings(so_far, log); };
    if (ranks_.count() > 1 && ranks_.leads())
      monitor.on_note(fmt::format("Ranks: {}, threads of each: {}", ranks_.count(), thread_count()));
    sessions::Trained trained =
        sessions::fit(dataset, settings, leader_only(monitor, ranks_), std::move(options));

    Json summary = trained.summary();
    if (output_) {
      output_->finish(trained.model);
      if (report.wanted()) report.write("sessions", to_json(settings), trained.model.training, findings);
      if (old_items > 0) summary["new_items"] = trained.model.items.size() - old_items;
      summary["input"] = log.summary();
    }
    return {std::move(trained), std::move(summary)};
  }

 private:
  const TrainingRun& run_;
  const Ranks& ranks_;
  std::optional<ModelOutput> output_;  // The leader's.
  std::shared_ptr<const sessions::Model> previous_;
};

}  // namespace

sessions::Model with_item_table(sessions::Model model, const std::optional<ItemSource>& items,
                                Monitor& monitor) {
  if (!items) return model;
  const sessions::ItemTable table(items->source, items->columns);
  table.check_ids(model.items);
  return add_items(std::move(model), table, monitor);
}

sessions::Model add_items(sessions::Model model, const ItemSource& items, Monitor& monitor) {
  if (!model.items.has_features()) {
    throw InputError(
        "the model has not learned what items are made of; train it with --items in the tuned recipe");
  }
  const sessions::ItemTable table(items.source, items.columns);
  refuse_respelled(model.items, table.ids(), "the item table", "");
  return add_items(std::move(model), table, monitor);
}

clicks::Log read_log(const table::Sources& sources, const clicks::LogOptions& options, Monitor& monitor) {
  clicks::Log log = clicks::read_log(sources, options);
  pass_notes(monitor, log.notes());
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

PreparedSessions prepare_sessions(const table::Sources& sources, const clicks::LogOptions& options,
                                  const std::optional<ItemSource>& items, Monitor& monitor) {
  clicks::Log log = read_log(sources, options, leader_only(monitor, *options.ranks));
  std::optional<sessions::ItemTable> table;
  if (items) table.emplace(items->source, items->columns);
  return {sessions::prepare(std::move(log), std::move(table)), files_of(sources, items)};
}

Fitted<sessions::Trained> fit_sessions(const PreparedSessions& prepared, const StartingModel& start,
                                       const TrainingRun& run, Monitor& monitor) {
  const Ranks& ranks = *prepared.dataset.log().share.ranks;
  return SessionRun(run, start, prepared.files, ranks).fit(prepared.dataset, monitor);
}

Fitted<sessions::Trained> train_sessions(const table::Sources& sources, clicks::LogOptions options,
                                         const std::optional<ItemSource>& items, const StartingModel& start,
                                         const TrainingRun& run, Monitor& monitor) {
  SessionRun checked(run, start, files_of(sources, items), *options.ranks);
  if (checked.previous() != nullptr) {
    options.earlier_clicks = [&known = checked.previous()->items](std::string_view id) -> std::size_t {
      const std::optional<Index> item = known.ids.find(id);
      return item ? known.clicks[*item] : 0;
    };
  }
  const PreparedSessions prepared = prepare_sessions(sources, options, items, monitor);
  return std::move(checked).fit(prepared.dataset, monitor);
}

Json evaluate_sessions(const sessions::Recommender& recommender, const table::Sources& tests,
                       const table::Sources& training, const clicks::LogOptions& options,
                       const Report& report, Monitor& monitor) {
  report.check({tests.paths(), training.paths()});
  const sessions::Model& model = recommender.model();
  const clicks::Log test = read_log(tests, options, monitor);
  refuse_respelled(model.items, test.items, "the log", "");
  Json result = to_json(evaluate(recommender, sessions::renumber(test.sessions, test, model.items)));
  if (const Json unknown = summarise_unknown(model.items, test); unknown.contains("unknown_event_types")) {
    result["unknown_event_types"] = unknown["unknown_event_types"];
    pass_notes(
        monitor,
        sessions::Unmatched{{}, {}, unknown["unknown_event_types"].get<std::vector<std::string>>()}.notes());
  }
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
