#include "onward/workflow/routes.h"

#include "onward/base/output_file.h"
#include "onward/network/folder.h"
#include "onward/report/findings.h"
#include "onward/routes/evaluate.h"
#include "onward/routes/train.h"
#include "onward/workflow/model_output.h"

namespace onward::workflow {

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
  tell(monitor, loaded.notes);
  return {std::make_shared<const Network>(std::move(loaded.network)), std::move(files)};
}

Roads open_roads(const std::string& path, Monitor& monitor) {
  return roads_of(open_network(path), network_files(path), monitor);
}

Matched match_gps(const Network& network, const table::Sources& sources, const TripOptions& options,
                  Monitor& monitor) {
  const TraceInput gps = read_traces(sources, options);
  tell(monitor, gps.counts.notes());
  Matches matches = match_traces(network, gps.traces);
  tell(monitor, matches.counts.notes());
  Json summary = gps.counts.summary();
  summary.update(matches.counts.summary());
  return {{std::move(matches.trips), std::move(matches.columns)}, summary};
}

Json split_trips(const table::Sources& sources, const TripOptions& options, const TripSplitOptions& split,
                 const std::string& folder, Monitor& monitor) {
  const TripSplit result = onward::split_trips(sources, options, split, folder);
  tell(monitor, result.notes);
  return result.summary();
}

TripInput read_trips(const routes::Model& model, const table::Sources& sources, const TripOptions& options,
                     Monitor& monitor) {
  TripInput input = open_trips(model, sources, options);
  tell(monitor, input.notes());
  return input;
}

Json train_routes(const table::Sources& sources, const TripOptions& options,
                  const std::optional<RoadSource>& map, double grid_metres, const std::string& embeddings,
                  const TrainingRun& run, Monitor& monitor) {
  std::vector<std::string> inputs = sources.paths();
  inputs.push_back(embeddings);
  const std::string* map_path = map ? std::get_if<std::string>(&*map) : nullptr;
  if (map) {
    std::ranges::copy(map_path != nullptr ? network_files(*map_path) : std::get<Roads>(*map).files,
                      std::back_inserter(inputs));
  }
  const ModelOutput output(run, inputs, FileKind::kRouteModel);
  const Report report = run.report();
  backend_for(run.device, Work::kTraining);  // Refuses a wrong one before the trips are read.
  routes::TrainOptions how{.settings = routes::make_settings(run.recipe_or_default(), run.changes),
                           .device = run.device,
                           .embeddings = embeddings,
                           .checkpoint = output.checkpoint()};
  std::shared_ptr<const Network> roads;
  if (map)
    roads = map_path != nullptr ? open_roads(*map_path, monitor).network : std::get<Roads>(*map).network;
  const auto [network, input] = roads ? std::pair(roads, open_trips(*roads, sources, options))
                                      : routes::open_on_grid(sources, options, grid_metres, how.grid);
  tell(monitor, input.notes());

  Json findings;
  if (report.wanted())
    how.on_held_out = [&](const auto&... held_out) { findings = report::held_out_findings(held_out...); };
  const routes::Trained trained = routes::train(network, input.trips, how, monitor);
  output.finish(trained.model);
  if (report.wanted())
    report.write("routes", to_json(trained.model.settings()), trained.model.training, findings);

  Json summary = trained.summary();
  summary["input"] = input.summary();
  return summary;
}

Json evaluate_routes(const routes::Model& model, const table::Sources& tests, const table::Sources& training,
                     const TripOptions& options, const Report& report, Monitor& monitor) {
  report.check({tests.paths(), training.paths()});
  const TripInput test = read_trips(model, tests, options, monitor);
  Json result = evaluate(model, test.trips.edges);
  add_learned_share(result, routes::learned_share(model, test.trips), "trips", monitor);
  if (!training.empty()) {
    result["baselines"] = routes::evaluate_baselines(
        *model.network, read_trips(model, training, options, monitor).trips.edges, test.trips.edges);
  }
  if (report.wanted()) {
    report.write("routes", to_json(model.settings()), model.training,
                 report::findings_on("the test set", model, test.trips.edges, result));
  }
  result["input"] = test.summary();
  return result;
}

}  // namespace onward::workflow
