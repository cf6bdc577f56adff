#include <filesystem>
#include <memory>
#include <nlohmann/json.hpp>

#include "onward/base/output_file.h"
#include "onward/cli/commands.h"
#include "onward/cli/options.h"
#include "onward/cli/terminal.h"
#include "onward/trips/column_file.h"
#include "onward/workflow/routes.h"

namespace onward::cli {
namespace {

struct MapArguments {
  std::string network, profile, output, fixes;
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
  add_profile_option(command, args->profile);
  command.threads_option();
  command.action([args] {
    workflow::check_network_output(args->output);
    const workflow::Roads roads = workflow::open_roads(args->network, notes(), args->profile);
    roads.save(args->output);
    return describe(*roads.network);
  });
}

void add_match(Command command) {
  const auto args = std::make_shared<MapArguments>();
  command.option("GPS", args->paths, "Tables, GPX or GeoJSON, or - for standard input").required();
  add_network_option(command, args->network).required();
  command.option("-o,--output", args->output, "The trips to write, as .csv or .geojson").required();
  command.option("--fixes", args->fixes,
                 "Also write each fix's place on the road, or why it was dropped, as .csv");
  add_profile_option(command, args->profile);
  add_trip_options(command, args->trips);
  command.threads_option();
  command.action([args] {
    std::vector inputs = network_files(args->network);
    inputs.insert(inputs.end(), args->paths.begin(), args->paths.end());
    check_output(args->output, inputs, FileKind::kMatches);
    const bool with_fixes = !args->fixes.empty();
    if (with_fixes) {
      if (std::filesystem::weakly_canonical(std::filesystem::absolute(args->fixes)) ==
          std::filesystem::weakly_canonical(std::filesystem::absolute(args->output)))
        throw InputError("--fixes and -o name the same file, {}", args->output);
      check_output(args->fixes, inputs, FileKind::kFixes);
    }
    const workflow::Roads roads = workflow::open_roads(args->network, notes(), args->profile);
    const auto [table, summary, fixes] =
        workflow::match_gps(*roads.network, args->paths, args->trips, notes(), with_fixes);
    write_trips(args->output, *roads.network, table.trips, table.columns);
    if (with_fixes) write_columns(args->fixes, fixes);
    return summary;
  });
}

void add_corrections(Command command) {
  const auto args = std::make_shared<MapArguments>();
  command.option("MODEL", args->network, "A route model that was trained on raw GPS").required();
  command.option("-o,--output", args->output, "The file to write, as .geojson").required();
  command.threads_option();
  command.action([args] {
    return workflow::Roads{routes::load_model(args->network).network, {args->network}}.save_corrections(
        args->output);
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
  add_corrections(routes.command("corrections", "Write what the traces showed to be wrong with the map"));
  add_split(routes.command("split", "Split trips by time into a training and a test set"));
}

}  // namespace onward::cli
