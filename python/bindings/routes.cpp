#include <cmath>

#include "arrays.h"
#include "onward/base/output_file.h"
#include "onward/maps/open_network.h"
#include "onward/match/split_trips.h"
#include "onward/report/findings.h"
#include "onward/routes/evaluate.h"
#include "onward/routes/navigator.h"
#include "onward/routes/train.h"
#include "onward/train/model_output.h"
#include "training.h"

namespace onward::python {
namespace {

using routes::RouteTable;
using Ids = std::vector<std::string>;
using Output = std::optional<Path>;

// A network, and the files that no output may replace.
struct Roads {
  std::shared_ptr<const Network> network;
  std::vector<std::string> files;

  void check(const Output& output, const SourceList& sources) const {
    std::vector<std::string> inputs = table::Sources(sources).paths();
    inputs.insert(inputs.end(), files.begin(), files.end());
    if (output) check_output(*output, inputs);
  }

  // The table as write_trips() has it, and written if there is an output. Call it with the GIL.
  Columns deliver(RouteTable table, const Output& output) const {
    Texts edges, map;
    compute(0, [&] {
      if (output) write_trips(*output, *network, table.trips, table.columns);
      for (const Index edge : table.trips.edges.values) edges.add_row(network->edge_ids()[edge]);
      const std::string& fingerprint = network->fingerprint();
      while (map.size() < table.trips.size()) map.add_row(fingerprint);
    });
    nb::dict columns;
    Trips& trips = table.trips;
    columns["trip_id"] = to_column(std::move(trips.ids));
    if (!std::ranges::all_of(trips.start_times, [](double time) { return std::isnan(time); }))
      columns["start_time"] = to_column(std::move(trips.start_times));
    columns["edges"] = nb::make_tuple(to_column(std::move(trips.edges.offsets)), to_column(std::move(edges)));
    for (TripColumn& column : table.columns)
      columns[column.name.c_str()] =
          std::visit([](auto& values) { return to_column(std::move(values)); }, column.values);
    columns["map"] = to_column(std::move(map));
    return columns;
  }
};

Roads roads_of(LoadedNetwork loaded, std::vector<std::string> files) {
  log_notes(loaded.notes);
  return {std::make_shared<const Network>(std::move(loaded.network)), std::move(files)};
}

Roads open_roads(const Path& path) {
  return compute(0, [&] { return roads_of(open_network(path), network_files(path)); });
}

Roads read_roads(const table::Source& edges, const std::optional<table::Source>& nodes,
                 const std::optional<table::Source>& turns) {
  return compute(0, [&] {
    return roads_of(read_network_tables(edges, nodes, turns),
                    {edges.path(), nodes ? nodes->path() : "", turns ? turns->path() : ""});
  });
}

void save_roads(const Roads& roads, const Path& folder) {
  compute(0, [&] {
    create_folder(folder);
    roads.check(folder / "edges.csv", {});
    write_network_folder(*roads.network, folder);
  });
}

Columns match(const Roads& roads, const SourceList& sources, const TripOptions& options, const Output& output,
              std::size_t threads) {
  Matches matches = compute(threads, [&] {
    roads.check(output, sources);
    const TraceInput gps = read_traces(sources, options);
    log_notes(gps.counts.notes());
    Matches found = match_traces(*roads.network, gps.traces);
    log_notes(found.counts.notes());
    return found;
  });
  return roads.deliver({std::move(matches.trips), std::move(matches.columns)}, output);
}

Json split(const SourceList& sources, const TripOptions& options, const TripSplitOptions& split,
           const Path& folder) {
  return compute(0, [&] {
    const TripSplit result = split_trips(sources, options, split, folder);
    log_notes(result.notes);
    return result.summary();
  });
}

class RouteModel {
 public:
  RouteModel(const Path& path, const Device& device, std::size_t threads)
      : threads_(threads),
        model_(run([&] { return routes::load_model(path, device); })),
        navigator_(model_),
        roads_{model_.network, {path}} {}
  RouteModel(const RouteModel&) = delete;  // The navigator points into the model.

  Roads roads() const { return roads_; }

  void save(const Path& path) const {
    run([&] { to_file(model_).write(path); });
  }

  Json info() const {
    return {{"recipe", model_.settings().recipe},
            {"edges", model_.network->edge_count()},
            {"settings", to_json(model_.settings())},
            {"training", Json::parse(model_.training)}};
  }

  Json next(const Ids& edges, const std::string& to) const {
    return run([&] { return navigator_.next(edges, to); });
  }

  Json destinations(const Ids& edges, std::size_t k) const {
    return run([&] { return navigator_.destinations(edges, k); });
  }

  Json plan(const std::string& from, const std::string& to, std::size_t k, const Output& output) const {
    return run([&] {
      roads_.check(output, {});
      const RouteTable plans = navigator_.plan(from, to, k);
      if (output) write_trips(*output, *model_.network, plans.trips, plans.columns);
      return navigator_.describe(plans);
    });
  }

  Columns plan_batch(const SourceList& sources, TripOptions options, std::size_t k,
                     const Output& output) const {
    options.ends_only = true;
    return table(sources, output, [&] { return plan_trips(model_, read(sources, options).trips, k); });
  }

  Columns sample(std::size_t count, std::uint64_t seed, const std::string& from, const std::string& to,
                 const Output& output) const {
    return table({}, output, [&] { return navigator_.sample(count, seed, from, to); });
  }

  Columns score(const SourceList& sources, const TripOptions& options, bool detours,
                const Output& output) const {
    return table(sources, output, [&] {
      routes::Scores scores = score_trips(model_, read(sources, options).trips);
      return std::move(detours ? scores.detours : scores.trips);
    });
  }

  Json evaluate(const SourceList& tests, const SourceList& training, const TripOptions& options,
                const Path& report_path) const {
    return run([&] {
      const cli::ReportOption report(report_path);
      report.check({table::Sources(tests).paths(), table::Sources(training).paths()});
      const TripInput test = read(tests, options);
      Json result = routes::evaluate(model_, test.trips.edges);
      if (!training.empty())
        result["baselines"] = routes::evaluate_baselines(*model_.network, read(training, options).trips.edges,
                                                         test.trips.edges);
      if (report.wanted()) {
        report.write("routes", kUnnamedModel, to_json(model_.settings()), model_.training,
                     report::findings_on("the test set", model_, test.trips.edges, result));
      }
      result["input"] = test.summary();
      return result;
    });
  }

 private:
  template <class Work>
  std::invoke_result_t<Work> run(const Work& work) const {
    return compute(threads_, work);
  }

  Columns table(const SourceList& sources, const Output& output,
                const std::function<RouteTable()>& make) const {
    roads_.check(output, sources);
    return roads_.deliver(run(make), output);
  }

  TripInput read(const SourceList& sources, const TripOptions& options) const {
    TripInput input = open_trips(model_, sources, options);
    log_notes(input.notes());
    return input;
  }

  std::size_t threads_;
  routes::Model model_;
  routes::Navigator navigator_;
  Roads roads_;
};

// With no roads, on a grid of cells so many metres wide.
Json train(const SourceList& sources, const TripOptions& trip_options, const std::optional<Roads>& roads,
           double grid_metres, const Path& embeddings, const Run& run, nb::handle listener) {
  return compute(run.threads, [&] {
    std::vector<std::string> inputs = table::Sources(sources).paths();
    inputs.push_back(embeddings);
    if (roads) roads->check(run.output, {});
    const ModelOutput output(run.output, inputs);
    const cli::ReportOption report(run.report);
    report.check({inputs, {run.output}});
    routes::TrainOptions options{.settings = routes::make_settings(run.recipe, Json::parse(run.changes)),
                                 .device = run.device,
                                 .embeddings = embeddings,
                                 .checkpoint = run.resumable ? output.checkpoint() : ""};
    const auto [network, input] =
        roads ? std::pair(roads->network, open_trips(*roads->network, sources, trip_options))
              : routes::open_on_grid(sources, trip_options, grid_metres, options.grid);
    log_notes(input.notes());
    Json findings;
    if (report.wanted())
      options.on_held_out = [&](const auto&... held_out) {
        findings = report::held_out_findings(held_out...);
      };
    PythonMonitor monitor(listener);
    const routes::Trained trained = routes::train(network, input.trips, options, monitor);
    output.finish(to_file(trained.model));
    if (report.wanted())
      report.write("routes", run.name(), to_json(trained.model.settings()), trained.model.training, findings);
    Json summary = trained.summary();
    summary["input"] = input.summary();
    return summary;
  });
}

// Each under its name on the command line.
void bind_options(nb::module_& module) {
  nb::class_<TripOptions>(module, "TripOptions")
      .def(nb::init())
      .def_rw("trip", &TripOptions::trip)
      .def_rw("edges", &TripOptions::edges)
      .def_rw("vehicle", &TripOptions::vehicle)
      .def_rw("lon", &TripOptions::lon)
      .def_rw("lat", &TripOptions::lat)
      .def_rw("geometry", &TripOptions::geometry)
      .def_rw("time", &TripOptions::time)
      .def_rw("time_format", &TripOptions::time_format)
      .def_rw("cut_minutes", &TripOptions::cut_minutes)
      .def_rw("max_bad_rows", &TripOptions::max_bad_rows);
  nb::class_<TripSplitOptions>(module, "TripSplitOptions")
      .def(nb::init())
      .def_rw("test_fraction", &TripSplitOptions::test_fraction)
      .def_rw("test_days", &TripSplitOptions::test_days)
      .def_rw("test_from", &TripSplitOptions::test_from);
}

}  // namespace

void bind_routes(nb::module_& module) {
  bind_options(module);
  nb::class_<Roads>(module, "Roads")
      .def("describe", [](const Roads& roads) { return describe(*roads.network); })
      .def("save", save_roads)
      .def("match", match);
  nb::class_<RouteModel>(module, "RouteModel")
      .def(nb::init<Path, Device, std::size_t>())
      .def("roads", &RouteModel::roads)
      .def("save", &RouteModel::save)
      .def("info", &RouteModel::info)
      .def("next", &RouteModel::next)
      .def("destinations", &RouteModel::destinations)
      .def("plan", &RouteModel::plan)
      .def("plan_batch", &RouteModel::plan_batch)
      .def("sample", &RouteModel::sample)
      .def("score", &RouteModel::score)
      .def("evaluate", &RouteModel::evaluate);
  module.def("open_roads", open_roads);
  module.def("read_roads", read_roads);
  module.def("train_routes", train);
  module.def("split_trips", split);
}

}  // namespace onward::python
