#include "onward/cli/routes_maps.h"

#include <memory>
#include <nlohmann/json.hpp>

#include "onward/base/output_file.h"
#include "onward/cli/trip_options.h"
#include "onward/match/split_trips.h"
#include "onward/network/folder.h"

namespace onward::cli {
namespace {

struct Arguments {
  std::string network, output;
  std::vector<std::string> paths;
  TripOptions trips;
  TripSplitOptions split;
};

void add_network(Command command) {
  const auto args = std::make_shared<Arguments>();
  command.option("MAP", args->network, "OpenStreetMap (PBF or XML), GraphML, or tables of nodes and edges")
      .required();
  command.option("-o,--output", args->output, "The network folder to write").required();
  command.threads_option();
  command.action([args] {
    create_folder(args->output);
    check_route_output(args->output + "/edges.csv", {}, args->network);
    const Network network = load_network(args->network);
    write_network_folder(network, args->output);
    return describe(network);
  });
}

void add_match(Command command) {
  const auto args = std::make_shared<Arguments>();
  command.option("GPS", args->paths, "Tables, GPX or GeoJSON, or - for standard input").required();
  network_option(command, args->network).required();
  command.option("-o,--output", args->output, "The trips to write, as .csv or .geojson").required();
  trip_options(command, args->trips);
  command.threads_option();
  command.action([args] {
    check_route_output(args->output, args->paths, args->network);
    const Network network = load_network(args->network);
    const TraceInput gps = read_traces(args->paths, args->trips);
    print_notes(gps.counts.notes());
    const Matches matches = match_traces(network, gps.traces);
    print_notes(matches.counts.notes());
    write_trips(args->output, network, matches.trips, matches.columns);
    Json summary = gps.counts.summary();
    summary.update(matches.counts.summary());
    return summary;
  });
}

void add_split(Command command) {
  const auto args = std::make_shared<Arguments>();
  TripSplitOptions& split = args->split;
  command.option("TRIPS", args->paths, "Matched trips or raw GPS").required();
  command.option("-o,--output", args->output, "The folder for train.csv and test.csv").required();
  const Option fraction =
      command.option("--test-fraction", split.test_fraction, "Test on this share of the trips, the newest")
          .range(1e-9, 1);
  const Option days = command.option("--test-days", split.test_days, "Test on the trips of the last days")
                          .range(1e-9, 1e5)
                          .excludes(fraction);
  command.option("--test-from", split.test_from, "Test on the trips that start at this time or later")
      .excludes(fraction)
      .excludes(days);
  trip_options(command, args->trips);
  command.action([args] {
    const TripSplit result = split_trips(args->paths, args->trips, args->split, args->output);
    print_notes(result.notes);
    return result.summary();
  });
}

}  // namespace

void add_routes_maps(Command& routes) {
  add_network(routes.command("network", "Turn a map into a network folder"));
  add_match(routes.command("match", "Match GPS traces to the edges of a network"));
  add_split(routes.command("split", "Split trips by time into a training and a test set"));
}

}  // namespace onward::cli
