#include "onward/routes/model/model.h"

#include <filesystem>
#include <nlohmann/json.hpp>

#include "onward/train/settings.h"

namespace onward::routes {
namespace {

constexpr const char* kKind = "routes";
constexpr int kVersionWithKnownEdges = 2;

NetworkData read_network(ModelReader& file) {
  NetworkData data;
  const auto read = [&](const std::string& name, auto& array) { file.read("network." + name, array); };
  for_each_array(data, read, [&](const std::string& name, auto& array) {
    if (file.has_tensor("network." + name)) read(name, array);
  });
  return data;
}

constexpr std::array kLandmarkTensors{"landmarks.length", "landmarks.habit"};

// Older files and checkpoints have none.
void read_landmarks(ModelReader& file, TurnCounts& turn_counts) {
  if (!file.has_description("landmark_units")) return;
  TurnCounts::AllLandmarks all;
  for (const Metric metric : {kLength, kHabit}) {
    file.read(kLandmarkTensors[metric], all[metric].rows);
    all[metric].unit = file.description("landmark_units").at(metric);
    if (!all[metric].fits(turn_counts.network()))
      file.refuse_as_damaged("its landmarks do not fit its network");
  }
  turn_counts.set_landmarks(std::move(all));
}

void add_landmarks(ModelWriter& file, const TurnCounts::AllLandmarks& all) {
  if (all[kLength].rows.empty()) return;
  file.describe("landmark_units", {all[kLength].unit, all[kHabit].unit});
  for (const Metric metric : {kLength, kHabit}) file.add(kLandmarkTensors[metric], all[metric].rows);
}

Model read_model(ModelReader& file, const Device& device) {
  file.expect_kind(kKind);
  auto network = std::make_shared<const Network>(read_network(file));
  std::vector<std::uint32_t> counts;
  Zones zones;
  Jagged<Index> demand;
  std::vector<Index> known_edges;
  if (file.version() >= kVersionWithKnownEdges) file.read("known_edges", known_edges);
  file.read("turn_counts", counts);
  file.read("zones.edges", zones.edges);
  file.read("zones.trips", zones.trips);
  file.read("demand", demand);
  const auto is_edge = [&](Index edge) { return edge < network->edge_count(); };
  if (counts.size() != network->turn_count() || zones.edges.size() != zones.trips.size() ||
      !std::ranges::all_of(zones.edges, is_edge) || !std::ranges::all_of(demand.values, is_edge) ||
      !std::ranges::all_of(known_edges, is_edge) || known_edges.size() > network->edge_count() ||
      demand.values.size() != 2 * demand.size()) {
    file.refuse_as_damaged("its counts do not fit its network");
  }

  Model model(load_settings<Settings>(file), std::move(network), std::move(counts), std::move(zones),
              std::move(known_edges), backend_for(device, Work::kQueries));
  file.read(model.rnn.parameters());
  for (const Json& band : file.description("detour_thresholds"))
    model.thresholds.push_back({band.at("from_metres"), band.at("score")});
  model.demand = std::move(demand);
  if (file.has_description("grid")) {
    const Json grid = file.description("grid");
    model.grid = Grid{grid.at("metres"), grid.at("latitude")};
    if (!model.grid->is_valid()) file.refuse_as_damaged("its grid is out of range");
  }
  model.training = file.description("training").dump();
  model.sketch.read(file);
  read_landmarks(file, model.turn_counts);
  model.times = timing::TravelTimes::read(file, model.network);
  return model;
}

bool holds_trips(const table::Source& source, const TripOptions& options) {
  return (source.is_arrow() || std::filesystem::is_regular_file(source.path())) &&
         TripColumns::holds_trips(open_trip_table(source, options), options);
}

}  // namespace

Model::Model(const Settings& settings, std::shared_ptr<const Network> roads,
             std::vector<std::uint32_t> counts, Zones destination_zones, std::vector<Index> known_edges,
             const Backend& backend)
    : network(std::move(roads)),
      turn_counts(*network, std::move(counts)),
      features(turn_counts),
      zones(std::move(destination_zones)),
      zone_facts(zones.facts(features)),
      rows(*network, std::move(known_edges)),
      rnn(settings, rows, zones.edges.size(), backend) {}

Model load_model(const std::string& path, const Device& device) {
  ModelReader file(path);
  return file.guarded([&] { return read_model(file, device); });
}

Model for_queries(Model model, const Device& device) {
  Model ready(model.settings(), model.network, model.turn_counts.counts(), std::move(model.zones),
              model.rows.known(), backend_for(device, Work::kQueries));
  copy_values(model.rnn.parameters(), ready.rnn.parameters());
  ready.turn_counts.set_landmarks(model.turn_counts.landmarks());
  ready.grid = model.grid;
  ready.times = std::move(model.times);
  ready.demand = std::move(model.demand);
  ready.thresholds = std::move(model.thresholds);
  ready.training = std::move(model.training);
  ready.sketch = std::move(model.sketch);
  return ready;
}

ModelWriter to_file(const Model& model) {
  ModelWriter file(kKind);
  file.describe("model", model.settings().lpirnn ? "LPIRNN" : "CSSRNN");
  file.describe("edges", model.network->edge_count());
  file.describe("map", model.network->fingerprint());
  if (model.grid) file.describe("grid", {{"metres", model.grid->metres}, {"latitude", model.grid->latitude}});
  save_settings(file, model.settings());
  file.describe("training", Json::parse(model.training));
  Json bands = Json::array();
  for (const Threshold band : model.thresholds)
    bands.push_back({{"from_metres", band.from_metres}, {"score", band.score}});
  file.describe("detour_thresholds", bands);
  const auto add = [&](const std::string& name, const auto& array) { file.add("network." + name, array); };
  for_each_array(model.network->data(), add, add);
  file.add("known_edges", model.rows.known());
  file.add("turn_counts", model.turn_counts.counts());
  add_landmarks(file, model.turn_counts.landmarks());
  file.add("zones.edges", model.zones.edges);
  file.add("zones.trips", model.zones.trips);
  file.add("demand", model.demand);
  file.add(model.rnn.parameters());
  model.times.add_to(file);
  model.sketch.add_to(file);
  return file;
}

TripInput open_trips(const Model& model, const table::Sources& sources, const TripOptions& options) {
  TripOptions filled = options;
  if (filled.time_zone.empty()) filled.time_zone = model.times.zone().name();
  // GPS is cut into cells, and never matched to them as if they were roads.
  if (model.grid &&
      !std::ranges::all_of(sources, [&](const table::Source& source) { return holds_trips(source, filled); }))
    return trips_on_grid(*model.grid, *model.network, read_traces(sources, filled), filled);
  return open_trips(*model.network, sources, filled);
}

}  // namespace onward::routes
