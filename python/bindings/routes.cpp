#include <cmath>

#include "arrays.h"
#include "onward/network/folder.h"
#include "onward/routes/navigator.h"
#include "onward/workflow/routes.h"
#include "training.h"

namespace onward::python {
namespace {

using routes::RouteTable;
using workflow::Roads;
using Ids = std::vector<std::string>;
using Output = std::optional<Path>;

void check(const Roads& roads, const Output& output, const table::Sources& sources) {
  if (output) roads.check_output(*output, sources.paths());
}

// The table as write_trips() has it, and written if there is an output. Call it with the GIL.
Columns deliver(const Network& network, RouteTable table, const Output& output) {
  Texts edges, map;
  compute(0, [&] {
    if (output) write_trips(*output, network, table.trips, table.columns);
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
  for (TripColumn& column : table.columns)
    columns[column.name.c_str()] =
        std::visit([](auto& values) { return to_column(std::move(values)); }, column.values);
  columns["map"] = to_column(std::move(map));
  return columns;
}

Roads open_roads(const Path& path) {
  return compute(0, [&] { return workflow::open_roads(path, notes()); });
}

Roads read_roads(const table::Source& edges, const std::optional<table::Source>& nodes,
                 const std::optional<table::Source>& turns) {
  return compute(0, [&] {
    return workflow::roads_of(read_network_tables(edges, nodes, turns),
                              {edges.path(), nodes ? nodes->path() : "", turns ? turns->path() : ""},
                              notes());
  });
}

void save_roads(const Roads& roads, const Path& folder) {
  compute(0, [&] { roads.save(folder); });
}

Columns match(const Roads& roads, const SourceList& sources, const TripOptions& options, const Output& output,
              std::size_t threads) {
  check(roads, output, sources);
  const auto work = [&] { return workflow::match_gps(*roads.network, sources, options, notes()).table; };
  return deliver(*roads.network, compute(threads, work), output);
}

Json split(const SourceList& sources, const TripOptions& options, const TripSplitOptions& split,
           const Path& folder) {
  return compute(0, [&] { return workflow::split_trips(sources, options, split, folder, notes()); });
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
      check(roads_, output, {});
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
    return run(
        [&] { return workflow::evaluate_routes(model_, tests, training, options, {report_path}, notes()); });
  }

 private:
  template <class Work>
  std::invoke_result_t<Work> run(const Work& work) const {
    return compute(threads_, work);
  }

  Columns table(const SourceList& sources, const Output& output,
                const std::function<RouteTable()>& make) const {
    check(roads_, output, sources);
    return deliver(*model_.network, run(make), output);
  }

  TripInput read(const SourceList& sources, const TripOptions& options) const {
    return workflow::read_trips(model_, sources, options, notes());
  }

  std::size_t threads_;
  routes::Model model_;
  routes::Navigator navigator_;
  Roads roads_;
};

Json train(const SourceList& sources, const TripOptions& options, const std::optional<Roads>& roads,
           double grid_metres, const Path& embeddings, const workflow::TrainingRun& run, std::size_t threads,
           nb::handle listener) {
  PythonMonitor monitor(listener);
  return compute(
      threads, [&] { return train_routes(sources, options, roads, grid_metres, embeddings, run, monitor); });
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
