#include "onward/cli/trip_options.h"

#include "onward/base/output_file.h"
#include "onward/cli/terminal.h"
#include "onward/maps/open_network.h"

namespace onward::cli {

Option network_option(Command& command, std::string& path) {
  return command.option("--network", path,
                        "A network folder, OpenStreetMap file (PBF or XML) or GraphML file");
}

void trip_options(Command& command, TripOptions& options) {
  command.option("--trip", options.trip, "The column of trip ids. Columns go by name, or by position from 1");
  command.option("--edges", options.edges, "The column of a matched trip's edges");
  command.option("--vehicle", options.vehicle, "The column of vehicle ids, whose logs are cut into trips");
  command.option("--lon", options.lon, "The column of longitudes");
  command.option("--lat", options.lat, "The column of latitudes");
  command.option("--geometry", options.geometry, "The column of WKT or [[lon, lat], ...] lines");
  command.option("--time", options.time, "The column of times");
  command.option("--time-format", options.time_format, "How times are spelled, such as %d/%m/%Y");
  command
      .option("--cut-minutes", options.cut_minutes,
              "Cut GPS at stops and gaps this long (default: 10, and only without trip ids)")
      .range(0.1, 1e9);
  command.option("--max-bad-rows", options.max_bad_rows, "Bad rows to skip in a file before giving up");
}

void print_notes(const std::vector<std::string>& notes) {
  for (const std::string& line : notes) note(line);
}

Network load_network(const std::string& path) {
  LoadedNetwork loaded = open_network(path);
  print_notes(loaded.notes);
  return std::move(loaded.network);
}

TripInput with_notes(TripInput input) {
  print_notes(input.notes());
  return input;
}

void check_route_output(const std::string& path, std::vector<std::string> inputs,
                        const std::string& network) {
  for (std::string& file : network_files(network)) inputs.push_back(std::move(file));
  check_output(path, inputs);
}

}  // namespace onward::cli
