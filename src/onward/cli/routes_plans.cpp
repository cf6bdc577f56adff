// The commands of a route model that plan, and may read or write files.
#include <filesystem>
#include <fstream>

#include "onward/base/output_file.h"
#include "onward/base/stopwatch.h"
#include "onward/cli/commands.h"
#include "onward/cli/queries.h"
#include "onward/cli/terminal.h"
#include "onward/queries/routes.h"
#include "onward/workflow/routes.h"

namespace onward::cli {
namespace {

constexpr const char* kPlansHelp = "The file to write: CSV, or GeoJSON if its name ends so";

struct PlanFiles {
  std::vector<std::string> inputs;
  std::string output;
  TripOptions trip_options;

  void check(const std::string& model, FileKind kind) const {
    std::vector<std::string> read = inputs;
    read.push_back(model);
    if (!output.empty()) check_output(output, read, kind);
  }
};

// On the command line, an area may also be a file.
void read_area_files(routes::Conditions& conditions) {
  for (std::string& area : conditions.close_areas) {
    if (std::error_code absent; !std::filesystem::is_regular_file(area, absent)) continue;
    std::ifstream file(area);
    area.assign(std::istreambuf_iterator(file), {});
  }
}

void print_route(const std::string& heading, const Json& route) {
  std::string figures = fmt::format("{}, {:.0f} m", heading, route["length_m"].get<double>()), edges, streets;
  const auto minutes = [&](const char* key) { return route[key].get<double>() / 60; };
  if (!route.value("duration_s", Json()).is_null()) {
    figures += fmt::format(", {:.1f} min ({:.1f} to {:.1f})", minutes("duration_s"),
                           minutes("duration_p10_s"), minutes("duration_p90_s"));
  }
  if (route.value("uses_corrections", false)) figures += ", by a correction to the map";
  if (route.value("fallback", false)) figures += ", finished along the usual way";
  for (const Json& edge : route["edges"]) edges += ' ' + for_people(edge);
  for (const Json& street : route.value("streets", Json::array())) {
    if (const Json& name = street["name"]; !name.get<std::string>().empty())
      streets += (streets.empty() ? "   " : ", ") + for_people(name);
  }
  fmt::print("{}\n{}{}  {}\n", figures, streets, streets.empty() ? "" : "\n", edges);
}

void print_plans(const Json& result) {
  if (result.contains("edges")) return print_route("The shortest", result);
  if (!result["routes"].is_array()) return print_fields(result);
  for (const Json& route : result["routes"]) {
    print_route(
        fmt::format("{}. probability {:.3g}", route["rank"].get<int>(), route["probability"].get<double>()),
        route);
  }
  if (result.contains("shortest")) print_route("The shortest", result["shortest"]);
  if (result.contains("no_times")) note(result["no_times"].get<std::string>());
}

Json write_plans(const std::string& path, const routes::Model& model, const routes::RouteTable& plans) {
  plans.write(path, *model.network);
  Json summary{{"output", path}};
  summary.update(summarise_plans(model, plans));
  if (const std::size_t empty = plans.trips.size() - summary["routes"].get<std::size_t>(); empty > 0)
    note(fmt::format("{} trips have no route; their rows have no edges, and give the reason", empty));
  return summary;
}

Json plan_file(const routes::Navigator& navigator, const PlanFiles& files, std::size_t k,
               const routes::Conditions& conditions) {
  routes::JourneyInput input = read_journeys(navigator.model(), files.inputs, files.trip_options);
  workflow::pass_notes(notes(), input.read.notes());
  const std::size_t trips = input.journeys.ids.size();
  const Stopwatch clock;
  Json summary =
      write_plans(files.output, navigator.model(), navigator.plan(std::move(input.journeys), k, conditions));
  summary.update({{"trips", trips}, {"seconds", clock.seconds()}, {"input", input.read.summary()}});
  return summary;
}

void add_plan(Command& routes) {
  const queries::Query& query = queries::query_named("plan");
  Command command = routes.command(query.name, query.summary);
  const auto arguments = add_query_arguments(command, query);
  const auto files = std::make_shared<PlanFiles>();
  const Option output = command.option("-o,--output", files->output, kPlansHelp);
  Option input =
      command
          .option("--input", files->inputs,
                  "Pairs of coordinates, trips or GPS: plans from the start of each to its end, by "
                  "default one route")
          .needs(output);
  for (const char* name :
       {"--from", "--to", "--via", "--from-heading", "--to-heading", "--vehicle-id", "--shortest"})
    input.excludes(command.find(name).required(false));
  add_trip_options(command, files->trip_options);
  command.find("--time-format").needs(input);
  const auto run = [arguments, files, k = command.find("-k")] {
    auto& plan = arguments->query<queries::Plan>();
    if (files->inputs.empty() && (plan.from.empty() || plan.to.empty()))
      throw InputError("give --from and --to, or a file of trips with --input");
    files->check(arguments->model, FileKind::kPlans);
    read_area_files(plan.wishes.conditions);
    if (std::string& depart = plan.wishes.conditions.depart;
        !depart.empty() && !files->trip_options.time_zone.empty())
      depart = table::TimeZone().format(table::TimeZone(files->trip_options.time_zone).parse(depart));
    const queries::Engine engine = arguments->open();
    if (!files->inputs.empty())
      return plan_file(engine.navigator(), *files, k.is_given() ? plan.k : 1, plan.wishes.conditions);
    queries::Answer answer = plan.answer(engine);
    if (!files->output.empty()) answer.routes->write(files->output, *engine.navigator().model().network);
    return engine.to_json(std::move(answer));
  };
  command.action(run, print_plans);
}

void add_shortest(Command& routes) {
  const queries::Query& query = queries::query_named("shortest");
  Command command = routes.command(query.name, query.summary);
  const auto run = [arguments = add_query_arguments(command, query)] {
    read_area_files(arguments->query<queries::Shortest>().wishes.conditions);
    return arguments->answer();
  };
  command.action(run, print_plans);
}

// Of the places in files, where the query has lists.
void add_matrix(Command& routes) {
  struct Arguments {
    std::string model, from, to, output;
    routes::Conditions conditions;
    Device device;
  };
  const auto arguments = std::make_shared<Arguments>();
  Command command = routes.command("matrix", queries::query_named("matrix").summary);
  command.option("MODEL", arguments->model, "A route model").required();
  command.option("--from", arguments->from, "A table of places: id, lon and lat").required();
  command.option("--to", arguments->to, "Another (default: the same places)");
  command.option("-o,--output", arguments->output, "The CSV file to write").required();
  command.options(queries::fields_of(arguments->conditions));
  add_compute_options(command, arguments->device);
  command.action([arguments] {
    check_output(arguments->output, {arguments->model, arguments->from, arguments->to});
    read_area_files(arguments->conditions);
    const routes::Model model = routes::load_model(arguments->model, arguments->device);
    const Stopwatch clock;
    const auto to = arguments->to.empty() ? std::nullopt : std::optional<table::Source>(arguments->to);
    const routes::MatrixTable table =
        routes::Navigator(model).matrix_table(arguments->from, to, arguments->conditions);
    workflow::pass_notes(notes(), table.notes());
    table.write(arguments->output);
    Json summary{{"output", arguments->output}};
    summary.update(table.summary());
    summary["seconds"] = clock.seconds();
    if (!model.times.learned()) summary["no_times"] = timing::kNoTimes;
    return summary;
  });
}

void add_sample(Command& routes) {
  const queries::Query& query = queries::query_named("sample");
  Command command = routes.command(query.name, query.summary);
  const auto arguments = add_query_arguments(command, query);
  const auto files = std::make_shared<PlanFiles>();
  command.option("-o,--output", files->output, kPlansHelp);
  const auto run = [arguments, files] {
    if (files->output.empty()) return arguments->answer();
    files->check(arguments->model, FileKind::kPlans);
    const queries::Engine engine = arguments->open();
    return write_plans(files->output, engine.navigator().model(), *arguments->request->answer(engine).routes);
  };
  command.action(run, print_plans);
}

}  // namespace

void add_routes_plans(Command& routes) {
  add_plan(routes);
  add_shortest(routes);
  add_matrix(routes);
  add_sample(routes);
}

}  // namespace onward::cli
