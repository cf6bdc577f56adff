// bench_all_features sessions|routes
// The features through the C++ library. features/interfaces.py runs this, and explains what it reads and
// writes.
#include <iostream>
#include <map>

#include "onward/base/stopwatch.h"
#include "onward/routes.h"
#include "onward/sessions.h"

namespace onward {
namespace {

using Calls = std::map<std::string, std::function<void(const Json& question)>>;
using Ids = std::vector<std::string>;
// Each feature has its own, as no output replaces one of another kind.
std::string output;

void serve(const Calls& calls) {
  for (std::string line; std::getline(std::cin, line);) {
    const Json request = Json::parse(line);
    const auto call = calls.find(request[0]);
    output = "out/" + request[0].get<std::string>();
    const Stopwatch clock;
    if (call != calls.end()) call->second(request[1]);
    std::cout << (call != calls.end() ? Json(clock.seconds()) : Json()) << '\n' << std::flush;
  }
}

void serve_sessions() {
  using namespace sessions;
  std::optional<Model> model;
  std::optional<Recommender> recommender;
  Monitor silent;
  const auto read = [](const char* path) { return clicks::read_log({path}, {}); };
  const auto measure = [&](const clicks::Log& test) {
    evaluate(*recommender, renumber(test.sessions, test.items, model->items.ids));
  };
  serve({
      {"read", [&](const Json&) { read("train.csv"); }},
      {"split",
       [](const Json&) {
         clicks::LogOptions reading;
         clicks::SplitOptions split;
         read_for_split(reading, split);
         split_log(clicks::read_log({"train.csv"}, reading), split, "out");
       }},
      {"train",
       [&](const Json& q) {
         const clicks::Log log = read("train.csv");
         Model fresh = new_model(log, "tuned", {{"epochs", 1}, {"dim", q["dim"]}}, {});
         ItemTable("items.csv", {}).describe(fresh.items);
         to_file(train(std::move(fresh), log, "", silent).model).write(output);
       }},
      {"load", [&](const Json&) { recommender.emplace(model.emplace(load_model("model"))); }},
      {"recommend", [&](const Json& q) { recommender->recommend(q["items"].get<Ids>(), {}); }},
      {"recommend-filtered",
       [&](const Json& q) {
         const ItemFilter filter = recommender->filter({.categories = {q["category"]}});
         recommender->recommend(q["items"].get<Ids>(), {.exclude_seen = true, .filter = filter});
       }},
      {"similar", [&](const Json& q) { recommender->similar(q["item"], {}); }},
      {"recommend-file",
       [&](const Json&) { write_recommendations(*recommender, read("test.csv"), {}, output); }},
      {"evaluate", [&](const Json&) { measure(read("test.csv")); }},
      {"baselines",
       [&](const Json&) {
         const clicks::Log test = read("test.csv");
         measure(test);
         evaluate_baselines(read("train.csv"), test);
       }},
      {"train-further",
       [&](const Json&) {
         const clicks::Log log = read("test.csv");
         to_file(train(continued_model(*model, log, {{"epochs", 1}}, {}), log, "", silent).model)
             .write(output);
       }},
      {"save", [&](const Json&) { to_file(*model).write(output); }},
      {"export-vectors", [&](const Json&) { write_item_vectors(*model, output); }},
  });
}

void serve_routes() {
  using namespace routes;
  std::optional<Model> model;
  std::optional<Navigator> navigator;
  Monitor silent;
  const auto read = [&](const char* path) { return open_trips(*model, {path}).trips; };
  const auto write = [&](const RouteTable& table, const char* ending = "") {
    write_trips(output + ending, *model->network, table.trips, table.columns);
  };
  serve({
      {"import-tables", [](const Json&) { write_network_folder(open_network("network").network, "out"); }},
      {"import-osm", [](const Json&) { write_network_folder(open_network("map.osm").network, "out"); }},
      {"match-file",
       [](const Json&) {
         const Network network = open_network("network").network;
         const Matches matches = match_traces(network, read_traces({"gps.csv"}).traces);
         write_trips(output, network, matches.trips, matches.columns);
       }},
      {"split", [](const Json&) { split_trips({"train.csv"}, {}, {}, "out"); }},
      {"train",
       [&](const Json& q) {
         const auto network = std::make_shared<const Network>(open_network("network").network);
         const TrainOptions options{make_settings("tuned", {{"epochs", 1}, {"dim", q["dim"]}})};
         to_file(train(network, open_trips(*network, {"train.csv"}).trips, options, silent).model)
             .write(output);
       }},
      {"load", [&](const Json&) { navigator.emplace(model.emplace(load_model("model"))); }},
      {"next", [&](const Json& q) { navigator->next(q["so_far"]); }},
      {"next-to", [&](const Json& q) { navigator->next(q["so_far"], q["to"]); }},
      {"destination", [&](const Json& q) { navigator->destinations(q["so_far"], 5); }},
      {"plan",
       [&](const Json& q) { navigator->describe(navigator->plan(q["from_place"], q["to_place"], 3)); }},
      {"score",
       [&](const Json& q) {
         Trips trip;
         trip.add("1", navigator->trip_of(q["trip"]));
         score_trips(*model, trip);
       }},
      {"match",
       [&](const Json& q) {
         std::vector<Fix> fixes;
         for (const Json& fix : q["fixes"]) fixes.push_back({{fix["lon"], fix["lat"]}, fix["time"]});
         Traces trace;
         trace.add("1", fixes);
         match_traces(*model->network, trace);
       }},
      {"plan-file", [&](const Json&) { write(plan_trips(*model, read("test.csv"), 1)); }},
      {"score-file", [&](const Json&) { write(score_trips(*model, read("test.csv")).trips); }},
      {"sample", [&](const Json&) { write(navigator->sample(200, 1)); }},
      {"export-geojson", [&](const Json&) { write(navigator->sample(200, 1), ".geojson"); }},
      {"evaluate", [&](const Json&) { evaluate(*model, read("test.csv").edges); }},
      {"baselines",
       [&](const Json&) {
         const Trips test = read("test.csv");
         evaluate(*model, test.edges);
         evaluate_baselines(*model->network, read("train.csv").edges, test.edges);
       }},
      {"save", [&](const Json&) { to_file(*model).write(output); }},
  });
}

}  // namespace
}  // namespace onward

int main(int argc, char** argv) try {
  if (argc != 2) throw std::invalid_argument("usage: bench_all_features sessions|routes");
  (argv[1] == std::string("sessions") ? onward::serve_sessions : onward::serve_routes)();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
