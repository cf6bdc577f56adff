#include <nlohmann/json.hpp>

#include "onward/cli/commands.h"
#include "onward/cli/job.h"
#include "onward/cli/options.h"
#include "onward/cli/terminal.h"
#include "onward/cli/training.h"
#include "onward/workflow/routes.h"

namespace onward::cli {
namespace {

struct TrainArguments {
  std::vector<std::string> trips;
  std::string network, from, embeddings, model, destination;
  workflow::RouteBasis basis;
  bool no_destination = false, no_corrections = false;
  TrainingOptions training;
  TripOptions trip_options;
};

Json changes_of(const TrainArguments& arguments) {
  Json changes = Json::object();
  if (!arguments.model.empty()) changes["lpirnn"] = arguments.model == "lpirnn";
  if (arguments.no_destination) changes["destination"] = false;
  if (!arguments.destination.empty()) {
    changes["destination_id"] = arguments.destination != "coordinates";
    changes["destination_place"] = arguments.destination != "embedding";
  }
  return changes;
}

Json run_train(const TrainArguments& arguments) {
  refuse_several_tasks();
  const workflow::TrainingRun run = arguments.training.run(changes_of(arguments));
  workflow::RouteBasis basis = arguments.basis;
  basis.corrections = !arguments.no_corrections;
  if (!arguments.network.empty()) basis.map = arguments.network;
  if (!arguments.from.empty())
    basis.previous = std::make_shared<const routes::Model>(routes::load_model(arguments.from));
  TerminalMonitor monitor;
  const auto fitted =
      train_routes(arguments.trips, arguments.trip_options, basis, arguments.embeddings, run, monitor);
  return arguments.training.with_path(fitted.summary);
}

void add_train(Command& routes) {
  const auto arguments = std::make_shared<TrainArguments>();
  Command command = routes.command("train", "Learn how trips choose their roads. Run it again to resume");
  command.option("TRIPS", arguments->trips, "Matched trips, or raw GPS").required();
  const Option network = add_network_option(command, arguments->network);
  const Option profile = add_profile_option(command, arguments->basis.profile);
  command
      .option("--grid", arguments->basis.grid_metres,
              "With no map: learn raw GPS on square cells so many metres wide")
      .excludes(network)
      .excludes(profile);
  command.flag("--no-corrections", arguments->no_corrections,
               "Leave the map as it is, whatever the GPS shows");
  command.option("--from", arguments->from,
                 "A model to train further on new trips, on its own map or on a newer --network");
  add_training_options(command, arguments->training);
  command
      .option("--model", arguments->model,
              "An output vector for each edge, or for each turn (default: cssrnn)")
      .choices({"cssrnn", "lpirnn"});
  const Option blind =
      command.flag("--no-destination", arguments->no_destination, "Never tell the model where a trip ends");
  command
      .option("--destination", arguments->destination,
              "How the LSTM is told where a trip ends (default: the recipe's)")
      .choices({"embedding", "coordinates", "both"})
      .excludes(blind);
  command.option("--embeddings", arguments->embeddings, "A table of edge ids and vectors to start from");
  add_trip_options(command, arguments->trip_options);
  command.action([arguments] { return run_train(*arguments); }, print_training);
}

struct EvaluateArguments {
  std::string model;
  std::vector<std::string> tests, training;
  TripOptions trip_options;
  std::string report;
  Device device;
};

Json run_evaluate(const EvaluateArguments& arguments) {
  return workflow::evaluate_routes(routes::load_model(arguments.model, arguments.device), arguments.tests,
                                   arguments.training, arguments.trip_options,
                                   {arguments.report, arguments.model}, notes());
}

std::vector<std::string> figures_row(const std::string& name, const Json& figures) {
  std::vector<std::string> row{name};
  for (const std::string key :
       {"nll_per_trip", "accuracy", "junction_accuracy", "route_f1", "arrived", "fallback"}) {
    const double scale = key == "nll_per_trip" ? 1 : 100;
    row.push_back(figures.contains(key) ? fmt::format("{:.2f}", scale * figures[key].get<double>()) : "-");
  }
  std::string errors;
  for (const Json& metres : figures.value("destination_error_m", Json::object()))
    errors += fmt::format("{}{:.0f}", errors.empty() ? "" : " / ", metres.get<double>());
  row.push_back(errors.empty() ? "-" : errors);
  return row;
}

void print_evaluation(const Json& result) {
  std::vector<std::vector<std::string>> rows{
      {"", "NLL", "accuracy %", "junctions %", "route F1 %", "arrived %", "fallback %", "destination m"},
      figures_row("model", result)};
  if (result.contains("with_corrections"))
    rows.push_back(figures_row("with corrections", result["with_corrections"]));
  const Json baselines = result.value("baselines", Json::object());
  for (const auto& baseline : baselines.items())
    rows.push_back(figures_row(baseline.key(), baseline.value()));
  print_table(rows);
  print_warning(result);
  fmt::print(
      "\n{} trips. NLL is in nats a trip. The last column is the mean error at 30%, 50% and 70% of a trip.\n",
      result["trips"].get<std::size_t>());
  if (!result.contains("traces")) return;
  fmt::print("Routes were planned between the first and last fix of {} traces, and judged by their fixes.\n",
             result["traces"].get<std::size_t>());
}

void add_evaluate(Command& routes) {
  const auto arguments = std::make_shared<EvaluateArguments>();
  Command command = routes.command(
      "evaluate", "Measure how well a model predicts the turns, routes and ends of other trips");
  command.option("MODEL", arguments->model, "A route model").required();
  command.option("TEST", arguments->tests, "Trips or GPS that the model has not learned from").required();
  command.option("--baselines", arguments->training,
                 "The training trips, to fit simple methods for comparison; repeatable");
  add_report_option(command, arguments->report);
  add_trip_options(command, arguments->trip_options);
  add_compute_options(command, arguments->device);
  command.action([arguments] { return run_evaluate(*arguments); }, print_evaluation);
}

}  // namespace

void add_routes_learning(Command& routes) {
  add_train(routes);
  add_evaluate(routes);
}

}  // namespace onward::cli
