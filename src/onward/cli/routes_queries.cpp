// The queries of a route model that also read or write files.
#include <filesystem>

#include "onward/base/output_file.h"
#include "onward/base/stopwatch.h"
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

void print_plans(const Json& result) {
  if (!result["routes"].is_array()) return print_fields(result);
  const auto print = [](const std::string& heading, const Json& route) {
    std::string edges;
    for (const Json& edge : route["edges"]) edges += ' ' + printable(edge.get<std::string>());
    fmt::print("{}, {:.0f} m{}\n  {}\n", heading, route["length_m"].get<double>(),
               route.value("fallback", false) ? ", finished along the usual way" : "", edges);
  };
  for (const Json& route : result["routes"])
    print(fmt::format("{}. probability {:.3g}", route["rank"].get<int>(), route["probability"].get<double>()),
          route);
  if (result.contains("shortest")) print("The shortest", result["shortest"]);
}

Json write_plans(const std::string& path, const Model& model, const RouteTable& plans) {
  write(path, model, plans);
  Json summary{{"output", path}};
  summary.update(summarise_plans(plans));
  if (const std::size_t empty = plans.trips.size() - summary["routes"].get<std::size_t>(); empty > 0)
    note(fmt::format("{} trips have no route; their rows have no edges, and give the reason", empty));
  return summary;
}

Json plan_file(const Model& model, Files files, std::size_t k) {
  files.trip_options.ends_only = true;
  const TripInput input = workflow::read_trips(model, files.inputs, files.trip_options, notes());
  const Stopwatch clock;
  Json summary = write_plans(files.output, model, plan_trips(model, input.trips, k));
  summary.update({{"trips", input.trips.size()}, {"seconds", clock.seconds()}, {"input", input.summary()}});
  return summary;
}

void add_plan(Command& routes) {
  const queries::Query& query = queries::query_named("plan");
  Command command = routes.command(query.name, query.summary);
  const auto arguments = add_query_arguments(command, query);
  const auto files = std::make_shared<Files>();
  const Option output = command.option("-o,--output", files->output, kOutputHelp);
  Option input =
      command
          .option("--input", files->inputs,
                  "Trips or GPS: plans from the first edge of each to its last, by default one route")
          .needs(output);
  for (const char* name : {"--from", "--to", "--shortest"})
    input.excludes(command.find(name).required(false));
  add_trip_options(command, files->trip_options);
  const auto run = [arguments, files, k = command.find("-k")] {
    const auto& plan = arguments->query<queries::Plan>();
    if (files->inputs.empty() && (plan.from.empty() || plan.to.empty()))
      throw InputError("give --from and --to, or a file of trips with --input");
    files->check(arguments->model, FileKind::kPlans);
    const queries::Engine engine = arguments->open();
    const Model& model = engine.navigator().model();
    if (!files->inputs.empty()) return plan_file(model, *files, k.is_given() ? plan.k : 1);
    queries::Answer answer = plan.answer(engine);
    write(files->output, model, *answer.routes);
    return engine.to_json(std::move(answer));
  };
  command.action(run, print_plans);
}

void add_sample(Command& routes) {
  const queries::Query& query = queries::query_named("sample");
  Command command = routes.command(query.name, query.summary);
  const auto arguments = add_query_arguments(command, query);
  const auto files = std::make_shared<Files>();
  command.option("-o,--output", files->output, kOutputHelp);
  const auto run = [arguments, files] {
    if (files->output.empty()) return arguments->answer();
    files->check(arguments->model, FileKind::kPlans);
    const queries::Engine engine = arguments->open();
    return write_plans(files->output, engine.navigator().model(), *arguments->request->answer(engine).routes);
  };
  command.action(run, print_plans);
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
  add_plan(routes);
  add_sample(routes);
  add_score(routes);
  // The command match needs only a map, and is with the other such commands.
  add_queries(routes, "routes", {"plan", "sample", "score", "match"});
}

}  // namespace onward::cli
