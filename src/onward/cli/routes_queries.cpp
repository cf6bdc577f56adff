#include <filesystem>
#include <nlohmann/json.hpp>

#include "onward/base/output_file.h"
#include "onward/base/stopwatch.h"
#include "onward/cli/commands.h"
#include "onward/cli/options.h"
#include "onward/cli/terminal.h"
#include "onward/routes/navigator.h"
#include "onward/workflow/routes.h"

namespace onward::cli {
namespace {

using routes::Model;
using routes::Navigator;
using routes::RouteTable;

constexpr const char* kPlaceHelp = "An edge id, or lon,lat";
constexpr const char* kOutputHelp = "The file to write: CSV, or GeoJSON if its name ends so";

// Each query uses some of these.
struct Arguments {
  std::string model, from, to, output, detours;
  std::vector<std::string> edges, inputs;
  std::optional<std::size_t> k;
  std::size_t count = 100, seed = 1;
  TripOptions trip_options;
  Device device;
};

using Query = Json (*)(const Model&, const Arguments&);

// Returns the arguments, for the command's own options to fill.
Arguments& add_query(Command& command, Query query, const Printer& printer) {
  const auto arguments = std::make_shared<Arguments>();
  command.option("MODEL", arguments->model, "A route model").required();
  add_compute_options(command, arguments->device);
  const auto run = [arguments, query] {
    std::vector<std::string> files = arguments->inputs;
    files.push_back(arguments->model);
    for (const std::string& output : {arguments->output, arguments->detours}) {
      if (!output.empty()) check_output(output, files);
    }
    return query(routes::load_model(arguments->model, arguments->device), *arguments);
  };
  command.action(run, printer);
  return *arguments;
}

void write(const std::string& path, const Model& model, const RouteTable& table) {
  write_trips(path, *model.network, table.trips, table.columns);
}

std::string place_of(const Json& edge) {
  return edge.contains("lon")
             ? fmt::format("{:.5f},{:.5f}", edge["lon"].get<double>(), edge["lat"].get<double>())
             : "";
}

void print_edges(const Json& edges) {
  std::vector<std::vector<std::string>> rows{{"edge", "probability", "ends at", "name"}};
  for (const Json& edge : edges)
    rows.push_back({edge["id"], fmt::format("{:.4f}", edge["probability"].get<double>()), place_of(edge),
                    edge.value("name", "")});
  print_table(rows);
}

void print_destinations(const Json& result) {
  print_edges(result["destinations"]);
  if (result.contains("central"))
    fmt::print("\nThe least expected distance is to {}.\n", place_of(result["central"]));
}

void print_plans(const Json& result) {
  if (!result["routes"].is_array()) return print_fields(result);
  for (const Json& route : result["routes"]) {
    std::string edges;
    for (const Json& edge : route["edges"]) edges += ' ' + printable(edge.get<std::string>());
    fmt::print("{}. probability {:.3g}, {:.0f} m{}\n  {}\n", route["rank"].get<int>(),
               route["probability"].get<double>(), route["length_m"].get<double>(),
               route["fallback"] ? ", finished along the usual way" : "", edges);
  }
}

Json write_plans(const Model& model, const Arguments& arguments, const RouteTable& plans) {
  write(arguments.output, model, plans);
  Json summary{{"output", arguments.output}};
  summary.update(summarise_plans(plans));
  if (const std::size_t empty = plans.trips.size() - summary["routes"].get<std::size_t>(); empty > 0)
    note(fmt::format("{} trips have no route; their rows have no edges, and give the reason", empty));
  return summary;
}

Json plan(const Model& model, const Arguments& arguments) {
  if (arguments.inputs.empty()) {
    if (arguments.from.empty() || arguments.to.empty())
      throw InputError("give --from and --to, or a file of trips with --input");
    const Navigator navigator(model);
    const RouteTable plans = navigator.plan(arguments.from, arguments.to, arguments.k.value_or(3));
    if (!arguments.output.empty()) write(arguments.output, model, plans);
    return navigator.describe(plans);
  }
  TripOptions options = arguments.trip_options;
  options.ends_only = true;
  const TripInput input = workflow::read_trips(model, arguments.inputs, options, notes());
  const Stopwatch clock;
  Json summary = write_plans(model, arguments, plan_trips(model, input.trips, arguments.k.value_or(1)));
  summary.update({{"trips", input.trips.size()}, {"seconds", clock.seconds()}, {"input", input.summary()}});
  return summary;
}

Json score(const Model& model, const Arguments& arguments) {
  if (!arguments.detours.empty() && std::filesystem::weakly_canonical(arguments.detours) ==
                                        std::filesystem::weakly_canonical(arguments.output))
    throw InputError("-o and --detours both name {}; give each its own file", arguments.output);
  const TripInput input = workflow::read_trips(model, arguments.inputs, arguments.trip_options, notes());
  const routes::Scores scores = score_trips(model, input.trips);
  write(arguments.output, model, scores.trips);
  if (!arguments.detours.empty()) write(arguments.detours, model, scores.detours);
  Json summary{{"output", arguments.output}};
  summary.update(scores.summary());
  summary["input"] = input.summary();
  return summary;
}

void add_next(Command command) {
  Arguments& arguments = add_query(
      command, [](const Model& model, const Arguments& a) { return Navigator(model).next(a.edges, a.to); },
      [](const Json& result) { print_edges(result["edges"]); });
  command.option("EDGE", arguments.edges, "The trip so far").required();
  command.option("--to", arguments.to, std::string("The destination, if it is known. ") + kPlaceHelp);
}

void add_plan(Command command) {
  Arguments& arguments = add_query(command, plan, print_plans);
  const Option from = command.option("--from", arguments.from, kPlaceHelp),
               to = command.option("--to", arguments.to, kPlaceHelp);
  const Option output = command.option("-o,--output", arguments.output, kOutputHelp);
  command
      .option("--input", arguments.inputs,
              "Trips or GPS: plans from the first edge of each to its last; repeatable")
      .needs(output)
      .excludes(from)
      .excludes(to);
  command.option("-k", arguments.k, "Routes for each pair (default: 3, or 1 with --input)")
      .range(1, routes::kMostPlans);
  add_trip_options(command, arguments.trip_options);
}

void add_sample(Command command) {
  const Query sample = [](const Model& model, const Arguments& a) {
    return write_plans(model, a, Navigator(model).sample(a.count, a.seed, a.from, a.to));
  };
  Arguments& arguments = add_query(command, sample, print_fields);
  command.option("-o,--output", arguments.output, kOutputHelp).required();
  command.option("-n,--count", arguments.count, "How many trips");
  command.option("--seed", arguments.seed, "The same seed gives the same trips");
  command.option("--from", arguments.from, std::string(kPlaceHelp) + " (default: as in the training trips)");
  command.option("--to", arguments.to, "Likewise");
}

void add_score(Command command) {
  Arguments& arguments = add_query(command, score, print_fields);
  command.option("TRIPS", arguments.inputs, "Matched trips, or raw GPS").required();
  command.option("-o,--output", arguments.output, kOutputHelp).required();
  command.option("--detours", arguments.detours, "Also write each flagged detour as a route of its own");
  add_trip_options(command, arguments.trip_options);
}

void add_destination(Command command) {
  Arguments& arguments = add_query(
      command,
      [](const Model& model, const Arguments& a) {
        return Navigator(model).destinations(a.edges, a.k.value_or(5));
      },
      print_destinations);
  command.option("EDGE", arguments.edges, "The trip so far").required();
  command.option("-k", arguments.k, "How many destinations (default: 5)").range(1, 1e9);
}

}  // namespace

void add_routes_queries(Command& routes) {
  add_next(routes.command("next", "The probability of each next edge of a trip"));
  add_plan(routes.command("plan", "The routes that drivers would most likely take"));
  add_sample(routes.command("sample", "Draw realistic trips, for a simulation"));
  add_score(routes.command("score", "How likely each trip is, and its detours"));
  add_destination(routes.command("destination", "Where a trip under way is likely to end"));
}

}  // namespace onward::cli
