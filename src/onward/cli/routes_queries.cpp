// The queries of a route model that also read or write files.
#include <filesystem>

#include "onward/base/output_file.h"
#include "onward/cli/commands.h"
#include "onward/cli/queries.h"
#include "onward/cli/terminal.h"
#include "onward/queries/routes.h"
#include "onward/workflow/routes.h"

namespace onward::cli {
namespace {

using routes::Model;
using routes::RouteTable;

constexpr const char* kOutputHelp = "The file to write: CSV, or GeoJSON if its name ends so";

struct Files {
  std::vector<std::string> inputs;
  std::string output, detours;
  TripOptions trip_options;

  void check(const std::string& model, FileKind kind) const {
    std::vector<std::string> read = inputs;
    read.push_back(model);
    if (!output.empty()) check_output(output, read, kind);
    if (detours.empty()) return;
    if (std::filesystem::weakly_canonical(detours) == std::filesystem::weakly_canonical(output))
      throw InputError("-o and --detours both name {}; give each its own file", output);
    check_output(detours, read, FileKind::kDetours);
  }
};

void write(const std::string& path, const Model& model, const RouteTable& table) {
  if (!path.empty()) write_trips(path, *model.network, table.trips, table.columns);
}

// Of the trips in files, where the query has one trip.
void add_score(Command& routes) {
  struct Arguments : Files {
    std::string model;
    Device device;
  };
  const auto arguments = std::make_shared<Arguments>();
  Command command = routes.command("score", "How likely each trip is, and its detours");
  command.option("MODEL", arguments->model, "A route model").required();
  command.option("TRIPS", arguments->inputs, "Matched trips, or raw GPS").required();
  command.option("-o,--output", arguments->output, kOutputHelp).required();
  command.option("--detours", arguments->detours, "Also write each flagged detour as a route of its own");
  add_trip_options(command, arguments->trip_options);
  add_compute_options(command, arguments->device);
  command.action([arguments] {
    arguments->check(arguments->model, FileKind::kScores);
    const Model model = routes::load_model(arguments->model, arguments->device);
    const TripInput input = workflow::read_trips(model, arguments->inputs, arguments->trip_options, notes());
    const routes::Scores scores = score_trips(model, input.trips);
    write(arguments->output, model, scores.trips);
    write(arguments->detours, model, scores.detours);
    Json summary{{"output", arguments->output}};
    summary.update(scores.summary());
    summary["input"] = input.summary();
    return summary;
  });
}

}  // namespace

void add_routes_queries(Command& routes) {
  add_routes_plans(routes);
  add_score(routes);
  // The command match needs only a map, and is with the other such commands.
  add_queries(routes, "routes", {"plan", "shortest", "matrix", "sample", "score", "match"});
}

}  // namespace onward::cli
