#include "onward/queries/sessions.h"
#include "arrays.h"
#include "onward/sessions/data/items_file.h"
#include "onward/sessions/queries/export.h"
#include "onward/workflow/model_output.h"
#include "onward/workflow/sessions.h"
#include "queries.h"
#include "training.h"

namespace onward::python {
namespace {

using clicks::LogOptions;
using workflow::ItemSource;
using workflow::PreparedSessions;

class SessionModel : public Model {
 public:
  using Model::Model;
  SessionModel(const Path& path, const Device& device, std::size_t threads,
               const std::optional<ItemSource>& items)
      : Model(threads, [&] {
          return queries::Engine(with_item_table(sessions::load_model(path, device), items, notes()));
        }) {}

  const sessions::Model& model() const { return model_; }

  SessionModel with_items(const ItemSource& items) const {
    return SessionModel(threads_, [&] { return queries::Engine(add_items(model_, items, notes())); });
  }

  void save(const Path& path, bool force) const {
    run([&] { workflow::save_model(model_, path, force); });
  }

  Json info() const {
    const sessions::Settings& settings = model_.network.settings();
    Json info{{"recipe", settings.recipe},
              {"items", model_.items.size()},
              {"settings", to_json(settings)},
              {"training", Json::parse(model_.training)}};
    info.update(sessions::description_of(model_.items));
    return info;
  }

  Columns recommend_batch(const SourceList& sources, const LogOptions& options,
                          const nb::kwargs& keywords) const {
    const auto request = query_from<queries::Recommend>(keywords);
    Texts names, ids;
    std::vector<std::int32_t> ranks;
    std::vector<float> scores;
    run([&] {
      const sessions::Query query = request.for_log(engine_);
      workflow::pass_notes(notes(), query.filter.unmatched().notes());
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
      const Json unknown = summarise_unknown(model_.items, log);
      const sessions::Unmatched types{
          {}, {}, unknown.value("unknown_event_types", std::vector<std::string>())};
      workflow::pass_notes(notes(), types.notes());
      if (unknown["unknown_clicks"] > 0) {
        notes().on_note(
            fmt::format("skipped {} clicks on unknown items, such as '{}'; {} sessions got the popular items",
                        unknown["unknown_clicks"].dump(),
                        unknown["first_unknown_items"][0].get<std::string>(), unknown["fallbacks"].dump()));
      }
    });
    nb::dict columns;
    columns["session_id"] = to_column(std::move(names));
    columns["rank"] = to_column(std::move(ranks));
    columns["item_id"] = to_column(std::move(ids));
    columns["score"] = to_column(std::move(scores));
    return columns;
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
        std::ranges::copy(sessions::item_vectors(model_, batch), all.data() + batch.begin * dim);
      });
    });
    return nb::borrow<nb::any>(to_numpy(std::move(all), {count, dim}));
  }

  // Without those that item_vectors() stands for.
  nb::typed<nb::dict, nb::str, nb::any> weights() const {
    nb::dict weights;
    for (const Parameter& parameter : model_.network.parameters()) {
      if (model_.network.item_encoder().owns(parameter)) continue;
      weights[parameter.name.c_str()] = to_numpy(std::vector(std::from_range, parameter.read()),
                                                 {parameter.value.rows, parameter.value.cols});
    }
    if (const sessions::ItemShape& shape = model_.network.item_encoder().shape(); shape.handicap > 0) {
      std::vector<float> handicaps(shape.count);
      std::ranges::transform(shape.backlog, handicaps.begin(),
                             [&](bool is_so) { return is_so ? shape.handicap : 0; });
      weights["handicaps"] = to_numpy(std::move(handicaps), {1, shape.count});
    }
    return weights;
  }

 private:
  const sessions::Recommender& recommender_ = engine_.recommender();
  const sessions::Model& model_ = recommender_.model();
};

workflow::StartingModel start_of(const SessionModel* previous) {
  return {.model = previous != nullptr ? &previous->model() : nullptr};
}

auto train(const SourceList& sources, const LogOptions& options, const std::optional<ItemSource>& items,
           const SessionModel* previous, const workflow::TrainingRun& run, std::size_t threads,
           nb::handle listener) {
  return trained<SessionModel>(run.device, threads, listener, [&](Monitor& monitor) {
    return train_sessions(sources, options, items, start_of(previous), run, monitor);
  });
}

PreparedSessions prepare(const SourceList& sources, const LogOptions& options,
                         const std::optional<ItemSource>& items, std::size_t threads) {
  return compute(threads, [&] { return prepare_sessions(sources, options, items, notes()); });
}

auto fit(const PreparedSessions& prepared, const SessionModel* previous, const workflow::TrainingRun& run,
         std::size_t threads, nb::handle listener) {
  return trained<SessionModel>(run.device, threads, listener, [&](Monitor& monitor) {
    return fit_sessions(prepared, start_of(previous), run, monitor);
  });
}

Json describe_prepared(const PreparedSessions& prepared) {
  const clicks::Log& log = prepared.dataset.log();
  const sessions::HoldOut& split = prepared.dataset.split();
  return {{"sessions", log.session_count()},
          {"items", log.items.size()},
          {"examples", split.older + split.newest},
          {"validation_examples", split.newest},
          {"input", log.summary()}};
}

Json split(const SourceList& sources, const LogOptions& options, const clicks::SplitOptions& split,
           const Path& folder) {
  return compute(0, [&] { return workflow::split_log(sources, options, split, folder, notes()); });
}

}  // namespace

void bind_sessions(nb::module_& module) {
  using nb::arg;
  bind_options<LogOptions>(module, "LogOptions");
  bind_options<clicks::SplitOptions>(module, "SplitOptions");
  bind_options<sessions::ItemColumns>(module, "ItemColumns");
  nb::class_<ItemSource>(module, "ItemSource")
      .def(nb::init<table::Source, sessions::ItemColumns>(), nb::keep_alive<1, 2>());
  nb::class_<SessionModel, Model>(module, "SessionModel")
      .def(nb::init<Path, Device, std::size_t, std::optional<ItemSource>>())
      .def("save", &SessionModel::save)
      .def("with_items", &SessionModel::with_items)
      .def("info", &SessionModel::info)
      .def("recommend_batch", &SessionModel::recommend_batch,
           nb::sig("def recommend_batch(self, log: list[Source], options: LogOptions, /, **fields: object) "
                   "-> dict[str, typing.Any]"))
      .def("evaluate", &SessionModel::evaluate)
      .def("items", &SessionModel::items)
      .def("item_vectors", &SessionModel::item_vectors)
      .def("weights", &SessionModel::weights);
  nb::class_<PreparedSessions>(module, "PreparedSessions")
      .def("describe", describe_prepared)
      .def("fit", fit, arg("previous").none(), arg("run"), arg("threads"), arg("listener"));
  module.def("prepare_sessions", prepare, arg("sources"), arg("options"), arg("items").none(),
             arg("threads"));
  module.def("train_sessions", train, arg("sources"), arg("options"), arg("items").none(),
             arg("previous").none(), arg("run"), arg("threads"), arg("listener"));
  module.def("split_sessions", split);
  module.def("check_sessions", [](const SourceList& sources, const LogOptions& options) {
    return compute(0, [&] { return check_summary(workflow::read_log(sources, options, notes())); });
  });
}

}  // namespace onward::python
