#include <nanobind/stl/variant.h>

#include <cmath>

#include "arrays.h"
#include "onward/maps/folder.h"
#include "onward/queries/routes.h"
#include "onward/report/corrections.h"
#include "onward/routes/audit/scores.h"
#include "onward/routes/queries/times.h"
#include "onward/trips/column_file.h"
#include "onward/workflow/model_output.h"
#include "onward/workflow/routes.h"
#include "queries.h"
#include "training.h"

namespace onward::python {
namespace {

using routes::RouteTable;
using workflow::Roads;
using Output = std::optional<Path>;

void check(const Roads& roads, const Output& output, const table::Sources& sources, FileKind kind) {
  if (output) roads.check_output(*output, sources.paths(), kind);
}

void add_columns(std::vector<TripColumn> added, nb::dict& columns) {
  for (TripColumn& column : added) {
    nb::object values = std::visit([](auto& all) { return to_column(std::move(all)); }, column.values);
    if (column.type != TripColumn::Type::kNumber) {
      nb::dict typed;
      typed["numbers"] = values;
      typed["type"] = column.type == TripColumn::Type::kInteger ? "int32" : "bool";
      values = typed;
    }
    columns[column.name.c_str()] = values;
  }
}

// The table as write_trips() has it, and written if there is an output. Call it with the GIL.
Columns deliver(const Network& network, RouteTable table, const Output& output) {
  Texts edges, map;
  compute(0, [&] {
    if (output) table.write(*output, network);
    for (const Index edge : table.trips.edges.values) edges.add_row(network.edge_ids()[edge]);
    const std::string& fingerprint = network.fingerprint();
    while (map.size() < table.trips.size()) map.add_row(fingerprint);
  });
  nb::dict columns;
  Trips& trips = table.trips;
  columns["trip_id"] = to_column(std::move(trips.ids));
  if (!std::ranges::all_of(trips.start_times, [](double time) { return std::isnan(time); }))
    columns["start_time"] = to_column(std::move(trips.start_times));
  columns["edges"] = nb::make_tuple(to_column(std::move(trips.edges.offsets)), to_column(std::move(edges)));
  add_columns(std::move(table.columns), columns);
  columns["map"] = to_column(std::move(map));
  return columns;
}

Roads open_roads(const Path& path, const std::string& profile) {
  return compute(0, [&] { return workflow::open_roads(path, notes(), profile); });
}

Roads read_roads(const table::Source& edges, const std::optional<table::Source>& nodes,
                 const std::optional<table::Source>& turns, const std::string& profile) {
  return compute(0, [&] {
    return workflow::roads_of(read_network_tables(edges, nodes, turns, profile_named(profile)),
                              {edges.path(), nodes ? nodes->path() : "", turns ? turns->path() : ""},
                              notes());
  });
}

void save_roads(const Roads& roads, const Path& folder) {
  compute(0, [&] { roads.save(folder); });
}

Columns match(const Roads& roads, const SourceList& sources, const TripOptions& options, const Output& output,
              std::size_t threads) {
  check(roads, output, sources, FileKind::kMatches);
  const auto work = [&] { return workflow::match_gps(*roads.network, sources, options, notes()).table; };
  return deliver(*roads.network, compute(threads, work), output);
}

Columns match_fixes(const Roads& roads, const SourceList& sources, const TripOptions& options,
                    const Output& output, std::size_t threads) {
  check(roads, output, sources, FileKind::kFixes);
  const auto work = [&] {
    std::vector<TripColumn> fixes =
        workflow::match_gps(*roads.network, sources, options, notes(), true).fixes;
    if (output) write_columns(*output, fixes);
    return fixes;
  };
  nb::dict columns;
  add_columns(compute(threads, work), columns);
  return columns;
}

Json corrections(const Roads& roads, const Output& output) {
  return compute(0, [&] {
    if (output) roads.save_corrections(*output);
    return report::corrections_of(*roads.network);
  });
}

Json split(const SourceList& sources, const TripOptions& options, const TripSplitOptions& split,
           const Path& folder) {
  return compute(0, [&] { return workflow::split_trips(sources, options, split, folder, notes()); });
}

class RouteModel : public Model {
 public:
  using Model::Model;
  RouteModel(const Path& path, const Device& device, std::size_t threads)
      : Model(threads, [&] { return queries::Engine(routes::load_model(path, device)); }),
        roads_{model_.network, {path}} {}

  Roads roads() const { return roads_; }
  const routes::Model& model() const { return model_; }

  void save(const Path& path, bool force) const {
    run([&] { workflow::save_model(model_, path, force); });
  }

  Json info() const {
    return {{"recipe", model_.settings().recipe},
            {"edges", model_.network->edge_count()},
            {"settings", to_json(model_.settings())},
            {"training", Json::parse(model_.training)}};
  }

  Json plan(const Output& output, const nb::kwargs& keywords) const {
    auto query = query_from<queries::Plan>(keywords);
    return run([&] {
      check(roads_, output, {}, FileKind::kPlans);
      queries::Answer answer = in_python_terms(query.fields(), [&] { return query.answer(engine_); });
      if (output) answer.routes->write(*output, *model_.network);
      return engine_.to_json(std::move(answer));
    });
  }

  Columns plan_batch(const SourceList& sources, const TripOptions& options, nb::handle count,
                     const routes::Conditions& conditions, const Output& output) const {
    std::size_t k = 1;
    assign(queries::plan_count(k), count);
    return table(sources, output, FileKind::kPlans, [&] {
      routes::JourneyInput input = read_journeys(model_, sources, options);
      workflow::pass_notes(notes(), input.read.notes());
      return engine_.navigator().plan(std::move(input.journeys), k, conditions);
    });
  }

  Columns matrix_table(const table::Source& from, const std::optional<table::Source>& to,
                       const routes::Conditions& conditions, const Output& output) const {
    check(roads_, output, {from, to.value_or(from)}, FileKind::kAsWritten);
    Texts from_ids, to_ids;
    routes::MatrixTable found = run([&] {
      routes::MatrixTable made = engine_.navigator().matrix_table(from, to, conditions);
      workflow::pass_notes(notes(), made.notes());
      if (!model_.times.learned()) notes().on_note(timing::kNoTimes);
      if (output) made.write(*output);
      for (std::size_t cell = 0; cell < made.matrix.metres.size(); ++cell) {
        from_ids.add_row(text_at(made.from.ids, cell / made.to.ids.size()));
        to_ids.add_row(text_at(made.to.ids, cell % made.to.ids.size()));
      }
      return made;
    });
    nb::dict columns;
    columns["from_id"] = to_column(std::move(from_ids));
    columns["to_id"] = to_column(std::move(to_ids));
    columns["duration_s"] = to_column(std::move(found.matrix.seconds));
    columns["length_m"] = to_column(std::move(found.matrix.metres));
    return columns;
  }

  Columns sample(const Output& output, const nb::kwargs& keywords) const {
    auto query = query_from<queries::Sample>(keywords);
    return table({}, output, FileKind::kPlans, [&] {
      return *in_python_terms(query.fields(), [&] { return query.answer(engine_); }).routes;
    });
  }

  Columns score(const SourceList& sources, const TripOptions& options, bool detours,
                const Output& output) const {
    return table(sources, output, detours ? FileKind::kDetours : FileKind::kScores, [&] {
      routes::Scores scores = scores_of(sources, options);
      return std::move(detours ? scores.detours : scores.trips);
    });
  }

  Columns vehicle_totals(const SourceList& sources, const TripOptions& options, const Output& output) const {
    return plain_table(sources, output, [&] { return scores_of(sources, options).vehicles; });
  }

  Columns time(const SourceList& sources, const TripOptions& options, const Output& output) const {
    return plain_table(sources, output, [&] { return time_trips(model_, read(sources, options).trips); });
  }

  Json evaluate(const SourceList& tests, const SourceList& training, const TripOptions& options,
                const Path& report_path) const {
    return run(
        [&] { return workflow::evaluate_routes(model_, tests, training, options, {report_path}, notes()); });
  }

 private:
  Columns table(const SourceList& sources, const Output& output, FileKind kind,
                const std::function<RouteTable()>& make) const {
    check(roads_, output, sources, kind);
    return deliver(*model_.network, run(make), output);
  }

  Columns plain_table(const SourceList& sources, const Output& output,
                      const std::function<std::vector<TripColumn>()>& make) const {
    check(roads_, output, sources, FileKind::kAsWritten);
    nb::dict columns;
    add_columns(run([&] {
                  std::vector<TripColumn> made = make();
                  if (output) write_columns(*output, made);
                  return made;
                }),
                columns);
    return columns;
  }

  routes::Scores scores_of(const SourceList& sources, const TripOptions& options) const {
    routes::Scores scores = score_trips(model_, read(sources, options));
    if (!scores.why_no_flags.empty()) notes().on_note(scores.why_no_flags);
    return scores;
  }

  TripInput read(const SourceList& sources, const TripOptions& options) const {
    return workflow::read_trips(model_, sources, options, notes());
  }

  const routes::Model& model_ = engine_.navigator().model();
  Roads roads_{model_.network, {}};
};

// It borrows the previous model, which the binding keeps alive.
workflow::RouteBasis route_basis(const std::optional<workflow::RoadSource>& map, const std::string& profile,
                                 std::optional<double> grid_metres, bool corrections,
                                 const RouteModel* previous) {
  workflow::RouteBasis basis{map, profile, grid_metres, corrections};
  if (previous != nullptr) basis.previous.reset(&previous->model(), [](const routes::Model* /*borrowed*/) {});
  return basis;
}

auto train(const SourceList& sources, const TripOptions& options, const workflow::RouteBasis& basis,
           const Path& embeddings, const workflow::TrainingRun& run, std::size_t threads,
           nb::handle listener) {
  return trained<RouteModel>(run.device, threads, listener, [&](Monitor& monitor) {
    return train_routes(sources, options, basis, embeddings, run, monitor);
  });
}

workflow::PreparedRoutes prepare(const SourceList& sources, const TripOptions& options,
                                 const workflow::RouteBasis& basis, std::size_t threads) {
  return compute(threads, [&] { return prepare_routes(sources, options, basis, notes()); });
}

auto fit(const workflow::PreparedRoutes& prepared, const Path& embeddings, const workflow::TrainingRun& run,
         std::size_t threads, nb::handle listener) {
  return trained<RouteModel>(run.device, threads, listener, [&](Monitor& monitor) {
    return fit_routes(prepared, embeddings, run, monitor);
  });
}

Json describe_prepared(const workflow::PreparedRoutes& prepared) {
  return {{"trips", routes::count_whole(prepared.dataset.trips())},
          {"edges", prepared.dataset.network()->edge_count()},
          {"input", prepared.input}};
}

}  // namespace

void bind_routes(nb::module_& module) {
  bind_options<TripOptions>(module, "TripOptions");
  bind_options<TripSplitOptions>(module, "TripSplitOptions");
  bind_options<routes::Conditions>(module, "Conditions");
  nb::class_<Roads>(module, "Roads")
      .def("describe", [](const Roads& roads) { return describe(*roads.network); })
      .def("save", save_roads)
      .def("corrections", corrections)
      .def("match", match)
      .def("match_fixes", match_fixes);
  const nb::class_<workflow::RouteBasis> basis(module, "RouteBasis");
  nb::class_<workflow::PreparedRoutes>(module, "PreparedRoutes")
      .def("describe", describe_prepared)
      .def("fit", fit);
  nb::class_<RouteModel, Model>(module, "RouteModel")
      .def(nb::init<Path, Device, std::size_t>())
      .def("roads", &RouteModel::roads)
      .def("save", &RouteModel::save)
      .def("info", &RouteModel::info)
      .def("plan", &RouteModel::plan,
           nb::sig("def plan(self, output: str | None, /, **fields: object) -> dict[str, typing.Any]"))
      .def("plan_batch", &RouteModel::plan_batch)
      .def("matrix_table", &RouteModel::matrix_table)
      .def("sample", &RouteModel::sample,
           nb::sig("def sample(self, output: str | None, /, **fields: object) -> dict[str, typing.Any]"))
      .def("score", &RouteModel::score)
      .def("vehicle_totals", &RouteModel::vehicle_totals)
      .def("time", &RouteModel::time)
      .def("evaluate", &RouteModel::evaluate);
  module.def("open_roads", open_roads);
  module.def("read_roads", read_roads);
  module.def("route_basis", route_basis, nb::arg("map").none(), nb::arg("profile"), nb::arg("grid").none(),
             nb::arg("corrections"), nb::arg("previous").none(), nb::keep_alive<0, 5>());
  module.def("prepare_routes", prepare, nb::keep_alive<0, 3>());
  module.def("train_routes", train);
  module.def("split_trips", split);
}

}  // namespace onward::python
