// The queries of a route model that read files of trips.
#include <filesystem>

#include "onward/base/output_file.h"
#include "onward/cli/commands.h"
#include "onward/cli/queries.h"
#include "onward/cli/terminal.h"
#include "onward/queries/fleet.h"
#include "onward/routes/audit/scores.h"
#include "onward/routes/queries/times.h"
#include "onward/trips/column_file.h"
#include "onward/workflow/routes.h"

namespace onward::cli {
namespace {

struct TripFiles {
  std::string model;
  std::vector<std::string> inputs;
  TripOptions options;
  Device device;

  void check(const std::string& output, FileKind kind = FileKind::kAsWritten) const {
    std::vector<std::string> read = inputs;
    read.push_back(model);
    if (!output.empty()) check_output(output, read, kind);
  }
  routes::Model load() const { return routes::load_model(model, device); }
};

void add_trip_files(Command& command, TripFiles& files, const char* name, const char* help) {
  command.option("MODEL", files.model, "A route model").required();
  command.option(name, files.inputs, help).required();
  add_trip_options(command, files.options);
  add_compute_options(command, files.device);
}

struct ScoreArguments : TripFiles {
  std::string output, detours, vehicles;
};

void refuse_same_outputs(const ScoreArguments& arguments) {
  const std::array<std::pair<const char*, std::string>, 3> outputs{
      {{"-o", arguments.output}, {"--detours", arguments.detours}, {"--by-vehicle", arguments.vehicles}}};
  for (std::size_t a = 0; a < outputs.size(); ++a) {
    for (std::size_t b = a + 1; b < outputs.size(); ++b) {
      const std::string &first = outputs[a].second, &second = outputs[b].second;
      if (!first.empty() && !second.empty() &&
          std::filesystem::weakly_canonical(first) == std::filesystem::weakly_canonical(second))
        throw InputError("{} and {} both name {}; give each its own file", outputs[a].first, outputs[b].first,
                         first);
    }
  }
}

Json run_score(const ScoreArguments& arguments) {
  arguments.check(arguments.output, FileKind::kScores);
  refuse_same_outputs(arguments);
  arguments.check(arguments.detours, FileKind::kDetours);
  arguments.check(arguments.vehicles);
  const routes::Model model = arguments.load();
  const TripInput input = workflow::read_trips(model, arguments.inputs, arguments.options, notes());
  const routes::Scores scores = score_trips(model, input);
  scores.trips.write(arguments.output, *model.network);
  if (!arguments.detours.empty()) scores.detours.write(arguments.detours, *model.network);
  if (!arguments.vehicles.empty()) write_columns(arguments.vehicles, scores.vehicles);
  Json summary{{"output", arguments.output}};
  summary.update(scores.summary());
  summary["input"] = input.summary();
  return summary;
}

void add_score(Command& routes) {
  const auto arguments = std::make_shared<ScoreArguments>();
  Command command =
      routes.command("score", "How each trip compares with the expected route, and its detours");
  command.option("-o,--output", arguments->output, "The file to write: CSV, or GeoJSON if its name ends so")
      .required();
  command.option("--detours", arguments->detours, "Also write each flagged detour as a route of its own");
  command.option("--by-vehicle", arguments->vehicles, "Also write the totals of each vehicle, as CSV");
  add_trip_files(command, *arguments, "TRIPS", "Matched trips, or raw GPS");
  command.action([arguments] { return run_score(*arguments); });
}

void add_time(Command& routes) {
  struct Arguments : TripFiles {
    std::string output;
  };
  const auto arguments = std::make_shared<Arguments>();
  Command command = routes.command("time", "How long each path takes, from its edges and start time");
  command.option("-o,--output", arguments->output, "The CSV file to write").required();
  add_trip_files(command, *arguments, "TRIPS", "Matched trips or plans, or raw GPS");
  command.action([arguments] {
    arguments->check(arguments->output);
    const routes::Model model = arguments->load();
    const std::string& zone = learned_times(model).zone().name();
    const TripInput input = workflow::read_trips(model, arguments->inputs, arguments->options, notes());
    const std::vector<TripColumn> times = time_trips(model, input.trips);
    write_columns(arguments->output, times);
    return Json{{"output", arguments->output},
                {"trips", std::get<Texts>(times[0].values).size()},
                {"time_zone", zone},
                {"input", input.summary()}};
  });
}

void print_tracks(const Json& result) {
  std::vector<std::vector<std::string>> rows{{"trip", "on", "minutes left", "arrival", "off route"}};
  for (const Json& trip : result["trips"]) {
    const auto cell = [&](const char* pointer) {
      const Json::json_pointer place(pointer);
      return trip.contains(place) && !trip[place].is_null() ? for_people(trip[place], 3) : "-";
    };
    const std::string road = cell("/position/name") != "-" ? cell("/position/name") : cell("/position/edge");
    const bool timed = cell("/arrival/duration_s") != "-";
    rows.push_back({cell("/trip_id"), trip.value("off_map", true) ? "off the map" : road,
                    timed ? fmt::format("{:.1f}", trip["arrival"]["duration_s"].get<double>() / 60) : "-",
                    cell("/arrival/time"), cell("/off_route")});
  }
  print_table(rows);
}

void add_track(Command& routes) {
  struct Arguments : TripFiles {
    routes::Booking booking;
  };
  const auto arguments = std::make_shared<Arguments>();
  Command command = routes.command("track", queries::query_named("track").summary);
  command.options(queries::fields_of(arguments->booking));
  add_trip_files(command, *arguments, "GPS", "The fixes so far of one trip or more");
  const auto run = [arguments] {
    const routes::Model model = arguments->load();
    if (arguments->options.time_zone.empty()) arguments->options.time_zone = model.times.zone().name();
    TraceInput gps = read_traces(arguments->inputs, arguments->options);
    workflow::pass_notes(notes(), gps.counts.notes());
    const Texts ids = gps.traces.ids;
    Json trips = Json::array();
    for (const Json& answer : track(routes::Navigator(model), std::move(gps.traces), arguments->booking)) {
      Json trip{{"trip_id", text_at(ids, trips.size())}};
      trip.update(answer);
      trips.push_back(std::move(trip));
    }
    if (!model.times.learned()) note(timing::kNoTimes);
    return Json{{"trips", std::move(trips)}, {"input", gps.counts.summary()}};
  };
  command.action(run, print_tracks);
}

}  // namespace

void add_routes_queries(Command& routes) {
  add_routes_plans(routes);
  add_time(routes);
  add_track(routes);
  add_score(routes);
  // The command match needs only a map, and is with the other such commands. The command score is also audit.
  add_queries(routes, "routes",
              {"plan", "shortest", "matrix", "sample", "time", "track", "score", "audit", "match"});
}

}  // namespace onward::cli
