#include <nlohmann/json.hpp>

#include "onward/cli/compute_options.h"
#include "onward/cli/report_option.h"
#include "onward/cli/routes_models.h"
#include "onward/cli/terminal.h"
#include "onward/cli/training.h"
#include "onward/cli/trip_options.h"
#include "onward/report/findings.h"
#include "onward/routes/evaluate.h"
#include "onward/routes/train.h"
#include "onward/train/model_output.h"

namespace onward::cli {
namespace {

struct TrainArguments {
  std::vector<std::string> trips;
  std::string network, output, embeddings, model = "cssrnn", recipe = "tuned", destination;
  std::optional<double> grid;
  bool no_destination = false;
  SettingOptions settings;
  TripOptions trip_options;
  ReportOption report;
  Device device;
};

routes::Settings settings_of(const TrainArguments& arguments) {
  Json changes{{"lpirnn", arguments.model == "lpirnn"}, {"destination", !arguments.no_destination}};
  if (!arguments.destination.empty()) {
    changes["destination_id"] = arguments.destination != "coordinates";
    changes["destination_place"] = arguments.destination != "embedding";
  }
  changes.update(arguments.settings.changes());
  return routes::make_settings(arguments.recipe, changes);
}

// Sets the options' grid, if there is one.
std::pair<std::shared_ptr<const Network>, TripInput> load_data(const TrainArguments& arguments,
                                                               routes::TrainOptions& options) {
  if (!arguments.grid) {
    const auto network = std::make_shared<const Network>(load_network(arguments.network));
    return {network, with_notes(open_trips(*network, arguments.trips, arguments.trip_options))};
  }
  auto data = routes::open_on_grid(arguments.trips, arguments.trip_options, *arguments.grid, options.grid);
  print_notes(data.second.notes());
  return data;
}

Json run_train(const TrainArguments& arguments) {
  if (arguments.network.empty() && !arguments.grid)
    throw InputError("give the roads with --network, or learn from raw GPS with no map with --grid METRES");
  std::vector<std::string> inputs = arguments.trips;
  if (!arguments.embeddings.empty()) inputs.push_back(arguments.embeddings);
  if (!arguments.grid) check_route_output(arguments.output, inputs, arguments.network);
  const ModelOutput output(arguments.output, inputs);
  arguments.report.check({inputs, {arguments.output}});
  routes::TrainOptions options{.settings = settings_of(arguments),
                               .device = arguments.device,
                               .embeddings = arguments.embeddings,
                               .checkpoint = output.checkpoint()};
  const auto [network, input] = load_data(arguments, options);
  Json findings;
  if (arguments.report.wanted())
    options.on_held_out = [&](const auto&... held_out) { findings = report::held_out_findings(held_out...); };
  TerminalMonitor monitor;
  const routes::Trained trained = routes::train(network, input.trips, options, monitor);
  output.finish(to_file(trained.model));
  if (arguments.report.wanted())
    arguments.report.write("routes", arguments.output, to_json(trained.model.settings()),
                           trained.model.training, findings);

  Json summary{{"model", arguments.output}};
  summary.update(trained.summary());
  summary["input"] = input.summary();
  return summary;
}

void add_train(Command& routes) {
  const auto arguments = std::make_shared<TrainArguments>();
  Command command = routes.command("train", "Learn how trips choose their roads. Run it again to resume");
  command.option("TRIPS", arguments->trips, "Matched trips, or raw GPS").required();
  const Option network = network_option(command, arguments->network);
  command.option("--grid", arguments->grid, "With no map: learn raw GPS on square cells so many metres wide")
      .excludes(network);
  command.option("-o,--output", arguments->output, "The model file to write").required();
  command.option("--model", arguments->model, "An output vector for each edge, or for each turn")
      .choices({"cssrnn", "lpirnn"});
  command.option("--recipe", arguments->recipe, "The most accurate settings, or the published ones")
      .choices({"tuned", "paper"});
  const Option blind =
      command.flag("--no-destination", arguments->no_destination, "Never tell the model where a trip ends");
  command
      .option("--destination", arguments->destination,
              "How the LSTM is told where a trip ends (default: the recipe's)")
      .choices({"embedding", "coordinates", "both"})
      .excludes(blind);
  command.option("--embeddings", arguments->embeddings, "A table of edge ids and vectors to start from");
  add_setting_options(command, arguments->settings);
  arguments->report.add_to(command);
  trip_options(command, arguments->trip_options);
  add_compute_options(command, arguments->device);
  command.action([arguments] { return run_train(*arguments); }, print_training);
}

struct EvaluateArguments {
  std::string model;
  std::vector<std::string> tests, training;
  TripOptions trip_options;
  ReportOption report;
  Device device;
};

Json run_evaluate(const EvaluateArguments& arguments) {
  arguments.report.check({{arguments.model}, arguments.tests, arguments.training});
  const routes::Model model = routes::load_model(arguments.model, arguments.device);
  const TripInput test = with_notes(open_trips(model, arguments.tests, arguments.trip_options));
  Json result = evaluate(model, test.trips.edges);
  if (!arguments.training.empty()) {
    const TripInput training = with_notes(open_trips(model, arguments.training, arguments.trip_options));
    result["baselines"] = routes::evaluate_baselines(*model.network, training.trips.edges, test.trips.edges);
  }
  if (arguments.report.wanted()) {
    arguments.report.write("routes", arguments.model, to_json(model.settings()), model.training,
                           report::findings_on("the test set", model, test.trips.edges, result));
  }
  result["input"] = test.summary();
  return result;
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
  const Json baselines = result.value("baselines", Json::object());
  for (const auto& baseline : baselines.items())
    rows.push_back(figures_row(baseline.key(), baseline.value()));
  print_table(rows);
  fmt::print(
      "\n{} trips. NLL is in nats a trip. The last column is the mean error at 30%, 50% and 70% of a trip.\n",
      result["trips"].get<std::size_t>());
}

void add_evaluate(Command& routes) {
  const auto arguments = std::make_shared<EvaluateArguments>();
  Command command = routes.command(
      "evaluate", "Measure how well a model predicts the turns, routes and ends of other trips");
  command.option("MODEL", arguments->model, "A route model").required();
  command.option("TEST", arguments->tests, "Trips or GPS that the model has not learned from").required();
  command.option("--baselines", arguments->training,
                 "The training trips, to fit simple methods for comparison; repeatable");
  arguments->report.add_to(command);
  trip_options(command, arguments->trip_options);
  add_compute_options(command, arguments->device);
  command.action([arguments] { return run_evaluate(*arguments); }, print_evaluation);
}

}  // namespace

void add_routes_learning(Command& routes) {
  add_train(routes);
  add_evaluate(routes);
}

}  // namespace onward::cli
