#pragma once

#include <optional>

#include "onward/clicks/split.h"
#include "onward/sessions/queries/recommender.h"
#include "onward/sessions/training/train.h"
#include "onward/workflow/run.h"

namespace onward::workflow {

struct ItemSource {
  table::Source source;
  sessions::ItemColumns columns;
};

// As sessions::add_items(), if there is an item table. It must list some of the model's items.
sessions::Model with_item_table(sessions::Model model, const std::optional<ItemSource>& items,
                                Monitor& monitor);
// The same for a table that may list only new ones. Refuses a model that could not take them.
sessions::Model add_items(sessions::Model model, const ItemSource& items, Monitor& monitor);

clicks::Log read_log(const table::Sources& sources, const clicks::LogOptions& options, Monitor& monitor);

Json split_log(const table::Sources& sources, clicks::LogOptions options, clicks::SplitOptions split,
               const std::string& folder, Monitor& monitor);

// A model to train further, in a file or in memory. With neither, training starts afresh.
struct StartingModel {
  std::string path{};
  const sessions::Model* model = nullptr;
};

// A dataset, and where it came from.
struct PreparedSessions {
  sessions::Dataset dataset;
  std::vector<std::string> files;  // Which no output may replace.
};

// Reads a log and its item table. If the options name several ranks, each makes these calls, and only the
// leader writes or speaks.
PreparedSessions prepare_sessions(const table::Sources& sources, const clicks::LogOptions& options,
                                  const std::optional<ItemSource>& items, Monitor& monitor);
// Trains a model, and writes the files that the run names.
Fitted<sessions::Trained> fit_sessions(const PreparedSessions& prepared, const StartingModel& start,
                                       const TrainingRun& run, Monitor& monitor);
// Both, but a wrong output or setting is refused before the log is read, and the starting model's clicks
// count towards LogOptions::min_count.
Fitted<sessions::Trained> train_sessions(const table::Sources& sources, clicks::LogOptions options,
                                         const std::optional<ItemSource>& items, const StartingModel& start,
                                         const TrainingRun& run, Monitor& monitor);

// Beside the baselines, if there is a training log to fit them on.
Json evaluate_sessions(const sessions::Recommender& recommender, const table::Sources& tests,
                       const table::Sources& training, const clicks::LogOptions& options,
                       const Report& report, Monitor& monitor);

}  // namespace onward::workflow
