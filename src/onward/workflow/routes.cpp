#include "onward/workflow/routes.h"

#include <filesystem>

#include "onward/base/output_file.h"
#include "onward/maps/folder.h"
#include "onward/match/match_tables.h"
#include "onward/report/findings.h"
#include "onward/routes/training/evaluate.h"
#include "onward/workflow/model_output.h"

namespace onward::workflow {
namespace {

std::vector<std::string> files_of(const table::Sources& sources, const std::optional<RoadSource>& map) {
  std::vector<std::string> files = sources.paths();
  if (!map) return files;
  const auto* path = std::get_if<std::string>(&*map);
  std::ranges::copy(path != nullptr ? network_files(*path) : std::get<Roads>(*map).files,
                    std::back_inserter(files));
  return files;
}

// One run of training. Making it checks all that needs no trips.
class RouteRun {
 public:
  RouteRun(const TrainingRun& run, std::vector<std::string> inputs, const std::string& embeddings)
      : output_(run, with(std::move(inputs), embeddings), FileKind::kRouteModel),
        report_(run.report()),
        options_{.settings = routes::make_settings(run.recipe_or_default(), run.changes),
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
    if (report_.wanted())
      report_.write("routes", to_json(trained.model.settings()), trained.model.training, findings);

    Json summary = trained.summary();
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
  inputs.insert(inputs.end(), files.begin(), files.end());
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

Roads roads_of(LoadedNetwork loaded, std::vector<std::string> files, Monitor& monitor) {
  pass_notes(monitor, loaded.notes);
  return {std::make_shared<const Network>(std::move(loaded.network)), std::move(files)};
}

Roads open_roads(const std::string& path, Monitor& monitor) {
  if (!is_model_file(path)) return roads_of(open_network(path), network_files(path), monitor);
  const routes::Model model = routes::load_model(path);
  if (model.grid)
    throw InputError("{} was trained on a grid, so it holds no roads; give a map, or --grid", path);
  return {model.network, {path}};
}

Matched match_gps(const Network& network, const table::Sources& sources, const TripOptions& options,
                  Monitor& monitor) {
  TripOptions with_own = options;
  with_own.own_columns = true;
  const TraceInput gps = read_traces(sources, with_own);
  pass_notes(monitor, gps.counts.notes());
  const Matches matches = match_traces(network, gps.traces);
  pass_notes(monitor, matches.counts.notes());
  Json summary = gps.counts.summary();
  summary.update(matches.counts.summary());
  auto [trips, columns] = piece_table(network, gps.traces, matches);
  return {{std::move(trips), std::move(columns)}, summary};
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

PreparedRoutes prepare_routes(const table::Sources& sources, const TripOptions& options,
                              const std::optional<RoadSource>& map, double grid_metres, Monitor& monitor) {
  std::shared_ptr<const Network> roads;
  if (map) {
    const auto* path = std::get_if<std::string>(&*map);
    roads = path != nullptr ? open_roads(*path, monitor).network : std::get<Roads>(*map).network;
  }
  std::optional<routes::Grid> grid;
  auto [network, input] = roads ? std::pair(roads, open_trips(*roads, sources, options))
                                : routes::open_on_grid(sources, options, grid_metres, grid);
  pass_notes(monitor, input.notes());
  Json summary = input.summary();
  return {routes::prepare(network, std::move(input.trips), grid), files_of(sources, map), std::move(summary),
          options.time_zone};
}

Fitted<routes::Trained> fit_routes(const PreparedRoutes& prepared, const std::string& embeddings,
                                   const TrainingRun& run, Monitor& monitor) {
  return RouteRun(run, prepared.files, embeddings).fit(prepared, monitor);
}

Fitted<routes::Trained> train_routes(const table::Sources& sources, const TripOptions& options,
                                     const std::optional<RoadSource>& map, double grid_metres,
                                     const std::string& embeddings, const TrainingRun& run,
                                     Monitor& monitor) {
  const RouteRun checked(run, files_of(sources, map), embeddings);
  return checked.fit(prepare_routes(sources, options, map, grid_metres, monitor), monitor);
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
  if (report.wanted()) {
    report.write("routes", to_json(model.settings()), model.training,
                 report::findings_on("the test set", model, test.trips.edges, result));
  }
  result["input"] = test.summary();
  return result;
}

}  // namespace onward::workflow
