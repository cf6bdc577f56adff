#include <nanobind/stl/tuple.h>

#include "arrays.h"
#include "onward/sessions/export.h"
#include "onward/workflow/sessions.h"
#include "training.h"

namespace onward::python {
namespace {

using clicks::LogOptions;
using sessions::Query;
using workflow::ItemSource;
using Ids = std::vector<std::string>;
using ScoredIds = nb::typed<nb::list, nb::typed<nb::tuple, nb::str, float>>;

class SessionModel {
 public:
  SessionModel(const Path& path, const Device& device, std::size_t threads,
               const std::optional<ItemSource>& items)
      : threads_(threads),
        model_(run([&] { return described(sessions::load_model(path, device), items, notes()); })),
        recommender_(run([&] { return sessions::Recommender(model_); })) {}

  const sessions::Model& model() const { return model_; }

  void save(const Path& path) const {
    run([&] { to_file(model_).write(path); });
  }

  Json info() const {
    const sessions::Settings& settings = model_.network.settings();
    return {{"recipe", settings.recipe},
            {"items", model_.items.size()},
            {"settings", to_json(settings)},
            {"training", Json::parse(model_.training)}};
  }

  Query query(std::size_t k, bool exclude_seen, std::optional<Ids> allow, Ids block,
              std::optional<Ids> categories) const {
    sessions::FilterLists lists{std::move(allow), std::move(block)};
    if (categories) lists.keep_to(std::move(*categories));
    return {k, exclude_seen, recommender_.filter(lists)};
  }

  std::tuple<ScoredIds, Ids, bool> recommend(const Ids& session, const Query& query) const {
    sessions::Recommendation answer = run([&] { return recommender_.recommend(session, query); });
    return {with_ids(answer.items), std::move(answer.unknown), answer.fallback};
  }

  ScoredIds similar(const std::string& item, const Query& query) const {
    return with_ids(run([&] { return recommender_.similar(item, query); }).items);
  }

  std::tuple<Columns, Json> recommend_batch(const SourceList& sources, const LogOptions& options,
                                            const Query& query) const {
    Texts names, ids;
    std::vector<std::int32_t> ranks;
    std::vector<float> scores;
    const Json summary = run([&] {
      const clicks::Log log = workflow::read_log(sources, options, notes());
      const Jagged<Scored> rankings = rank_sessions(recommender_, log, query);
      for (std::size_t session = 0; session < rankings.size(); ++session) {
        std::int32_t rank = 0;
        for (const auto& [item, score] : rankings[session]) {
          names.add_row(log.names[session]);
          ranks.push_back(++rank);
          ids.add_row(model_.items.ids[item]);
          scores.push_back(score);
        }
      }
      return summarise_unknown(model_.items, log);
    });
    nb::dict columns;
    columns["session_id"] = to_column(std::move(names));
    columns["rank"] = to_column(std::move(ranks));
    columns["item_id"] = to_column(std::move(ids));
    columns["score"] = to_column(std::move(scores));
    return {columns, summary};
  }

  Json evaluate(const SourceList& tests, const SourceList& training, const LogOptions& options,
                const Path& report_path) const {
    return run([&] {
      return workflow::evaluate_sessions(recommender_, tests, training, options, {report_path}, notes());
    });
  }

  Columns items() const {
    const sessions::Items& items = model_.items;
    nb::dict columns;
    columns["item_id"] = to_column(items.ids.ids());
    columns["clicks"] = to_column(std::vector<std::int64_t>(items.clicks.begin(), items.clicks.end()));
    // Items that joined a model after it was given its item table have no row there.
    const auto padded = [&](Texts texts) {
      while (texts.size() < items.size()) texts.end_row();
      return to_column(std::move(texts));
    };
    if (!items.titles.empty()) columns["title"] = padded(items.titles);
    if (!items.categories.empty()) columns["category"] = padded(items.categories);
    return columns;
  }

  nb::any item_vectors() const {
    const std::size_t count = model_.items.size(), dim = model_.network.settings().dim;
    std::vector<float> all(count * dim);
    run([&] {
      parallel_batches(count, 256, [&](Part batch) {
        std::ranges::copy(sessions::item_vectors(model_, batch).values(), all.data() + batch.begin * dim);
      });
    });
    return nb::borrow<nb::any>(to_numpy(std::move(all), {count, dim}));
  }

  nb::typed<nb::dict, nb::str, nb::any> weights() const {
    nb::dict weights;
    for (const Parameter& parameter : model_.network.parameters()) {
      const Matrix matrix = parameter.value;
      weights[parameter.name.c_str()] =
          to_numpy(std::vector(matrix.values().begin(), matrix.values().end()), {matrix.rows, matrix.cols});
    }
    return weights;
  }

 private:
  template <class Work>
  std::invoke_result_t<Work> run(const Work& work) const {
    return compute(threads_, work);
  }

  ScoredIds with_ids(const std::vector<Scored>& items) const {
    nb::list list;
    for (const auto& [item, score] : items)
      list.append(nb::make_tuple(lenient_text(model_.items.ids[item]), score));
    return list;
  }

  std::size_t threads_;
  sessions::Model model_;
  sessions::Recommender recommender_;
};

Json train(const SourceList& sources, const LogOptions& options, const std::optional<ItemSource>& items,
           const SessionModel* previous, const workflow::TrainingRun& run, std::size_t threads,
           nb::handle listener) {
  // The caller keeps it alive.
  const std::shared_ptr<const sessions::Model> borrowed(previous != nullptr ? &previous->model() : nullptr,
                                                        [](const sessions::Model*) {});
  PythonMonitor monitor(listener);
  return compute(threads, [&] { return train_sessions(sources, options, items, borrowed, run, monitor); });
}

Json split(const SourceList& sources, const LogOptions& options, const clicks::SplitOptions& split,
           const Path& folder) {
  return compute(0, [&] { return workflow::split_log(sources, options, split, folder, notes()); });
}

// Each under its name on the command line.
void bind_options(nb::module_& module) {
  nb::class_<LogOptions>(module, "LogOptions")
      .def(nb::init())
      .def_rw("format", &LogOptions::format)
      .def_rw("session", &LogOptions::session)
      .def_rw("item", &LogOptions::item)
      .def_rw("time", &LogOptions::time)
      .def_rw("time_format", &LogOptions::time_format)
      .def_rw("order", &LogOptions::order)
      .def_rw("user", &LogOptions::user)
      .def_rw("gap", &LogOptions::gap_minutes)
      .def_rw("type_column", &LogOptions::type)
      .def_rw("types", &LogOptions::types)
      .def_rw("copies", &LogOptions::copies)
      .def_rw("row_order", &LogOptions::row_order)
      .def_rw("missing", &LogOptions::missing)
      .def_rw("real", &LogOptions::real)
      .def_rw("min_count", &LogOptions::min_count)
      .def_rw("max_bad_rows", &LogOptions::max_bad_rows);
  using clicks::SplitOptions;
  nb::class_<SplitOptions>(module, "SplitOptions")
      .def(nb::init())
      .def_rw("test_fraction", &SplitOptions::test_fraction)
      .def_rw("test_days", &SplitOptions::test_days)
      .def_rw("test_from", &SplitOptions::test_from)
      .def_rw("min_length", &SplitOptions::min_length)
      .def_rw("known_items", &SplitOptions::known_items)
      .def_rw("train_fraction", &SplitOptions::train_fraction);
  using sessions::ItemColumns;
  nb::class_<ItemColumns>(module, "ItemColumns")
      .def(nb::init())
      .def_rw("id", &ItemColumns::id)
      .def_rw("title", &ItemColumns::title)
      .def_rw("category", &ItemColumns::category);
  nb::class_<ItemSource>(module, "ItemSource")
      .def(nb::init<table::Source, ItemColumns>(), nb::keep_alive<1, 2>());
  nb::class_<Query>(module, "Query").def_prop_ro("unknown", [](const Query& query) {
    return query.filter.unknown();
  });
}

}  // namespace

void bind_sessions(nb::module_& module) {
  using nb::arg;
  bind_options(module);
  nb::class_<SessionModel>(module, "SessionModel")
      .def(nb::init<Path, Device, std::size_t, std::optional<ItemSource>>())
      .def("save", &SessionModel::save)
      .def("info", &SessionModel::info)
      .def("query", &SessionModel::query)
      .def("recommend", &SessionModel::recommend)
      .def("similar", &SessionModel::similar)
      .def("recommend_batch", &SessionModel::recommend_batch)
      .def("evaluate", &SessionModel::evaluate)
      .def("items", &SessionModel::items)
      .def("item_vectors", &SessionModel::item_vectors)
      .def("weights", &SessionModel::weights);
  module.def("train_sessions", train, arg("sources"), arg("options"), arg("items").none(),
             arg("previous").none(), arg("run"), arg("threads"), arg("listener"));
  module.def("split_sessions", split);
  module.def("check_sessions", [](const SourceList& sources, const LogOptions& options) {
    return compute(0, [&] { return workflow::read_log(sources, options, notes()).summary(); });
  });
}

}  // namespace onward::python
