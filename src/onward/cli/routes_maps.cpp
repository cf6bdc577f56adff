#include <memory>
#include <nlohmann/json.hpp>

#include "onward/base/output_file.h"
#include "onward/cli/commands.h"
#include "onward/cli/options.h"
#include "onward/cli/terminal.h"
#include "onward/workflow/routes.h"

namespace onward::cli {
namespace {

struct MapArguments {
  std::string network, output;
  std::vector<std::string> paths;
  TripOptions trips;
  TripSplitOptions split;
};

void add_network(Command command) {
  const auto args = std::make_shared<MapArguments>();
  command
      .option("MAP", args->network,
              "OpenStreetMap (PBF or XML), GraphML, tables of nodes and edges, or a route model")
      .required();
  command.option("-o,--output", args->output, "The network folder to write").required();
  command.threads_option();
  command.action([args] {
    workflow::check_network_output(args->output);
    const workflow::Roads roads = workflow::open_roads(args->network, notes());
    roads.save(args->output);
    return describe(*roads.network);
  });
}

void add_match(Command command) {
  const auto args = std::make_shared<MapArguments>();
  command.option("GPS", args->paths, "Tables, GPX or GeoJSON, or - for standard input").required();
  add_network_option(command, args->network).required();
  command.option("-o,--output", args->output, "The trips to write, as .csv or .geojson").required();
  add_trip_options(command, args->trips);
  command.threads_option();
  command.action([args] {
    std::vector inputs = network_files(args->network);
    inputs.insert(inputs.end(), args->paths.begin(), args->paths.end());
    check_output(args->output, inputs, FileKind::kMatches);
    const workflow::Roads roads = workflow::open_roads(args->network, notes());
    const auto [table, summary] = workflow::match_gps(*roads.network, args->paths, args->trips, notes());
    write_trips(args->output, *roads.network, table.trips, table.columns);
    return summary;
  });
}

void add_split(Command command) {
  const auto args = std::make_shared<MapArguments>();
  command.option("TRIPS", args->paths, "Matched trips or raw GPS").required();
  command.option("-o,--output", args->output, "The folder for train.csv and test.csv").required();
  command.options(queries::fields_of(args->split));
  add_trip_options(command, args->trips);
  command.threads_option();
  command.action(
      [args] { return workflow::split_trips(args->paths, args->trips, args->split, args->output, notes()); });
}

}  // namespace

void add_routes_maps(Command& routes) {
  add_network(routes.command("network", "Turn a map into a network folder"));
  add_match(routes.command("match", "Match GPS traces to the edges of a network"));
  add_split(routes.command("split", "Split trips by time into a training and a test set"));
}

}  // namespace onward::cli
