#include "onward/workflow/routes.h"

#include <filesystem>

#include "onward/base/output_file.h"
#include "onward/maps/folder.h"
#include "onward/match/match_tables.h"
#include "onward/network/edge_map.h"
#include "onward/report/corrections.h"
#include "onward/report/findings.h"
#include "onward/routes/training/evaluate.h"
#include "onward/workflow/model_output.h"

namespace onward::workflow {
namespace {

std::vector<std::string> files_of(const table::Sources& sources, const std::optional<RoadSource>& map) {
  std::vector<std::string> files = sources.paths();
  if (!map) return files;
  const auto* path = std::get_if<std::string>(&*map);
  files.append_range(path != nullptr ? network_files(*path) : std::get<Roads>(*map).files);
  return files;
}

void check_basis(const RouteBasis& basis) {
  const routes::Model* previous = basis.previous.get();
  if (previous == nullptr) {
    if (basis.map.has_value() == basis.grid_metres.has_value())
      throw InputError("give the roads with --network, or learn from raw GPS with no map with --grid METRES");
  } else if (!previous->grid) {
    if (basis.grid_metres) throw InputError("the model to start from has roads, so leave out --grid");
  } else if (basis.map || basis.grid_metres.value_or(previous->grid->metres) != previous->grid->metres) {
    throw InputError("the model to start from keeps its grid of {} m, so leave out --network and --grid",
                     previous->grid->metres);
  }
}

// What was learned of each hour would be wrong on other clocks.
std::string time_zone_for(const std::string& asked, const routes::Model* previous) {
  if (previous == nullptr || !previous->times.learned()) return asked;
  const std::string& own = previous->times.zone().name();
  if (!asked.empty() && asked != own)
    throw InputError("the model to start from keeps its time zone {}, so leave out --time-zone", own);
  return own;
}

std::shared_ptr<const Network> network_for(const RouteBasis& basis, Monitor& monitor) {
  const Network* old = basis.previous ? basis.previous->network.get() : nullptr;
  const std::string_view profile =
      basis.profile.empty() && old != nullptr ? old->profile().name : basis.profile;
  std::shared_ptr<const Network> network;
  if (const auto* path = basis.map ? std::get_if<std::string>(&*basis.map) : nullptr) {
    network = open_roads(*path, monitor, profile).network;
  } else {
    network = basis.map ? std::get<Roads>(*basis.map).network : basis.previous->network;
    refuse_other_profile(basis.map ? "the network" : "the model to start from", network->profile(), profile);
  }
  if (old == nullptr || old == network.get() || old->corrections().empty() || !basis.corrections)
    return network;
  return std::make_shared<const Network>(with_corrections_of(*old, *network));
}

std::pair<std::shared_ptr<const Network>, TripInput> open_on_basis(const table::Sources& sources,
                                                                   const TripOptions& options,
                                                                   const RouteBasis& basis,
                                                                   std::optional<routes::Grid>& grid,
                                                                   Monitor& monitor) {
  if (basis.previous && basis.previous->grid) {
    grid = basis.previous->grid;
    const TraceInput gps = read_traces(sources, options);
    const auto cells = std::make_shared<const Network>(
        routes::grid_network(*grid, gps.traces, basis.previous->network.get()));
    return {cells, routes::trips_on_grid(*grid, *cells, gps, options)};
  }
  if (basis.grid_metres) return routes::open_on_grid(sources, options, *basis.grid_metres, grid);
  std::shared_ptr<const Network> network = network_for(basis, monitor);
  TripInput input = basis.corrections ? open_trips_and_correct(network, sources, options)
                                      : open_trips(*network, sources, options);
  return {network, std::move(input)};
}

routes::Settings settings_for(const TrainingRun& run, const routes::Model* previous) {
  if (previous == nullptr) return routes::make_settings(run.recipe_or_default(), run.changes);
  if (!run.recipe.empty() && run.recipe != previous->settings().recipe) {
    throw InputError("the model to start from has the recipe {}, and keeps it when trained further",
                     previous->settings().recipe);
  }
  return routes::continued_settings(*previous, run.changes);
}

void write_report(const Report& report, const routes::Model& model, Json findings) {
  findings["corrections"] = report::corrections_of(*model.network);
  report.write("routes", to_json(model.settings()), model.training, std::move(findings));
}

// One run of training. Making it checks all that needs no trips.
class RouteRun {
 public:
  RouteRun(const TrainingRun& run, std::vector<std::string> inputs, const std::string& embeddings,
           const routes::Model* previous)
      : output_(run, with(std::move(inputs), embeddings), FileKind::kRouteModel),
        report_(run.report()),
        options_{.settings = settings_for(run, previous),
                 .device = run.device,
                 .embeddings = embeddings,
                 .checkpoint = output_.checkpoint()} {
    backend_for(run.device, Work::kTraining);
  }

  Fitted<routes::Trained> fit(const PreparedRoutes& prepared, Monitor& monitor) const {
    routes::TrainOptions options = options_;
    options.time_zone = prepared.time_zone;
    Json findings;
    if (report_.wanted())
      options.on_held_out = [&](const auto&... held_out) {
        findings = report::held_out_findings(held_out...);
      };
    routes::Trained trained = routes::fit(prepared.dataset, options, monitor);
    output_.finish(trained.model);
    if (report_.wanted()) write_report(report_, trained.model, findings);

    Json summary = trained.summary();
    summary["corrections"] = report::count_corrections(*trained.model.network);
    summary["input"] = prepared.input;
    return {std::move(trained), std::move(summary)};
  }

 private:
  static std::vector<std::string> with(std::vector<std::string> files, const std::string& file) {
    files.push_back(file);
    return files;
  }

  ModelOutput output_;
  Report report_;
  routes::TrainOptions options_;
};

}  // namespace

void Roads::check_output(const std::string& path, std::vector<std::string> inputs, FileKind kind) const {
  inputs.append_range(files);
  onward::check_output(path, inputs, kind);
}

void check_network_output(const std::string& folder) {
  create_folder(folder);
  check_output(folder + "/edges.csv", {}, FileKind::kEdges);
}

void Roads::save(const std::string& folder) const {
  check_network_output(folder);
  check_output(folder + "/edges.csv");
  write_network_folder(*network, folder);
}

Json Roads::save_corrections(const std::string& path) const {
  if (!path.ends_with(".geojson") && !path.ends_with(".json") && !is_stream(path))
    throw InputError("corrections are written as GeoJSON, so end the name {} in .geojson", path);
  check_output(path, {}, FileKind::kCorrections);
  report::write_corrections(path, *network);
  return report::count_corrections(*network);
}

Roads roads_of(LoadedNetwork loaded, std::vector<std::string> files, Monitor& monitor) {
  pass_notes(monitor, loaded.notes);
  return {std::make_shared<const Network>(std::move(loaded.network)), std::move(files)};
}

Roads open_roads(const std::string& path, Monitor& monitor, std::string_view profile) {
  if (!is_model_file(path)) return roads_of(open_network(path, profile), network_files(path), monitor);
  const routes::Model model = routes::load_model(path);
  if (model.grid)
    throw InputError("{} was trained on a grid, so it holds no roads; give a map, or --grid", path);
  refuse_other_profile(path, model.network->profile(), profile);
  return {model.network, {path}};
}

Matched match_gps(const Network& network, const table::Sources& sources, const TripOptions& options,
                  Monitor& monitor, bool with_fixes) {
  TripOptions with_own = options;
  with_own.own_columns = true;
  const TraceInput gps = read_traces(sources, with_own);
  pass_notes(monitor, gps.counts.notes());
  Matches matches = match_traces(network, gps.traces);
  pass_notes(monitor, matches.counts.notes());
  Json summary = gps.counts.summary();
  summary.update(matches.counts.summary());
  return {{std::move(matches.trips), std::move(matches.columns)},
          summary,
          with_fixes ? fix_table(network, gps.traces, matches) : std::vector<TripColumn>()};
}

Json split_trips(const table::Sources& sources, const TripOptions& options, const TripSplitOptions& split,
                 const std::string& folder, Monitor& monitor) {
  const TripSplit result = onward::split_trips(sources, options, split, folder);
  pass_notes(monitor, result.notes);
  return result.summary();
}

TripInput read_trips(const routes::Model& model, const table::Sources& sources, const TripOptions& options,
                     Monitor& monitor) {
  TripInput input = open_trips(model, sources, options);
  pass_notes(monitor, input.notes());
  return input;
}

PreparedRoutes prepare_routes(const table::Sources& sources, TripOptions options, const RouteBasis& basis,
                              Monitor& monitor) {
  check_basis(basis);
  options.time_zone = time_zone_for(options.time_zone, basis.previous.get());
  std::optional<routes::Grid> grid;
  auto [network, input] = open_on_basis(sources, options, basis, grid, monitor);
  pass_notes(monitor, input.notes());
  if (!network->corrections().empty()) {
    monitor.on_note(fmt::format(
        "The fleet's traces have opened {} roads and turns. Plans take them only with --use-corrections",
        network->corrections().size()));
  }
  Json summary = input.summary();
  return {routes::prepare(network, std::move(input.trips), grid, basis.previous),
          files_of(sources, basis.map), std::move(summary), options.time_zone};
}

Fitted<routes::Trained> fit_routes(const PreparedRoutes& prepared, const std::string& embeddings,
                                   const TrainingRun& run, Monitor& monitor) {
  const std::optional<routes::Inheritance>& inheritance = prepared.dataset.inheritance();
  return RouteRun(run, prepared.files, embeddings, inheritance ? &inheritance->previous() : nullptr)
      .fit(prepared, monitor);
}

Fitted<routes::Trained> train_routes(const table::Sources& sources, const TripOptions& options,
                                     const RouteBasis& basis, const std::string& embeddings,
                                     const TrainingRun& run, Monitor& monitor) {
  const RouteRun checked(run, files_of(sources, basis.map), embeddings, basis.previous.get());
  return checked.fit(prepare_routes(sources, options, basis, monitor), monitor);
}

Json evaluate_routes(const routes::Model& model, const table::Sources& tests, const table::Sources& training,
                     const TripOptions& options, const Report& report, Monitor& monitor) {
  report.check({tests.paths(), training.paths()});
  const TripInput test = read_trips(model, tests, options, monitor);
  Json result = evaluate(model, test);
  add_learned_share(result, routes::learned_share(model, test.trips), "trips", monitor);
  if (!training.empty()) {
    result["baselines"] =
        routes::evaluate_baselines(model, read_trips(model, training, options, monitor).trips.edges, test);
  }
  if (report.wanted())
    write_report(report, model, report::findings_on("the test set", model, test.trips.edges, result));
  result["input"] = test.summary();
  return result;
}

}  // namespace onward::workflow
