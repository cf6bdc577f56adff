#include "support/tiny_models.h"

#include <cstring>
#include <nlohmann/json.hpp>

#include "onward/routes.h"
#include "onward/sessions.h"
#include "onward/sessions/queries/explain.h"
#include "support/grid_network.h"
#include "support/scratch_folder.h"

namespace onward {
namespace {

using Ids = std::vector<std::string>;

const Device kDevice{.precision = "fp32"};

void train_shop(const std::string& recipe, const ScratchFolder& folder) {
  std::string lines;
  for (int i = 0; i < 60; ++i) lines += fmt::format("i{} i{} i{}\n", i % 12, (i + 1) % 12, i * 5 % 12);
  const clicks::Log log = clicks::read_log({folder.write("log", lines)}, {});
  sessions::Model model = sessions::new_model(log, recipe, {{"dim", 4}, {"epochs", 1}}, kDevice);
  sessions::ItemTable(folder.write("items", "item_id,title,category\ni1,Hat,wear\ni2,Pan,cook\n"), {})
      .describe(model.items);
  Monitor silent;
  to_file(train(std::move(model), log, "", silent).model).write(folder.path("model"));
}

// Along the south side of the town, and then north.
std::string gps_of_trips() {
  std::string gps = "trip_id,lon,lat,time\n";
  for (int trip = 0; trip < 40; ++trip) {
    const int corner = 2 + trip % 2 * 2;
    for (int fix = 0; fix <= corner + 4; ++fix) {
      const LonLat place = metres(50 * std::min(fix, corner), 50 * std::max(fix - corner, 0));
      gps += fmt::format("{},{},{},{}\n", trip, place.lon, place.lat, 1000 * trip + 5 * fix);
    }
  }
  return gps;
}

void train_town(TinyModel which, const ScratchFolder& folder) {
  const Json changes = which == kPaperTown ? Json{{"dim", 4}, {"epochs", 1}, {"lpirnn", true}, {"layers", 2}}
                                           : Json{{"dim", 4}, {"epochs", 1}, {"guide_dim", 4}};
  routes::TrainOptions options{routes::make_settings(which == kPaperTown ? "paper" : "tuned", changes),
                               kDevice};
  const table::Sources gps{folder.write("gps", gps_of_trips())};
  // Trips that cover little of their map give a file with known_edges.
  const auto roads =
      std::make_shared<const Network>(grid_network(which == kPaperTown ? 5 : 3, 100, {{"00-01", "01-11"}}));
  const auto [network, input] = which == kTownOfCells ? routes::open_on_grid(gps, {}, 80, options.grid)
                                                      : std::pair(roads, open_trips(*roads, gps));
  Monitor silent;
  to_file(train(network, input.trips, options, silent).model).write(folder.path("model"));
}

class Answers {
 public:
  template <class Query>
  void add(const Query& query) {
    try {
      text += Json(query()).dump(-1, ' ', false, Json::error_handler_t::replace);
    } catch (const InputError& error) {
      text += error.what();
    }
  }

  std::string text;
};

std::string answers_of(const sessions::Model& model) {
  const sessions::Recommender recommender(model);
  const Ids session{"i1", "i2", "i1"};
  Answers answers;
  answers.add([&] { return recommender.to_json(recommender.recommend(session, {})); });
  answers.add([&] { return recommender.to_json(recommender.recommend(session, {2, true})); });
  answers.add([&] { return recommender.to_json(recommender.recommend({}, {})); });
  answers.add([&] {
    return recommender.to_json(
        recommender.similar("i2", {3, false, {model.items, {.categories = {"wear"}}}}));
  });
  answers.add([&] { return explain(model, session); });
  answers.add([&] { return sessions::ItemSearch(model.items).find("a", 3); });
  return answers.text;
}

std::string answers_of(const routes::Model& model) {
  const Network& network = *model.network;
  const routes::Navigator navigator(model);
  Ids edges;
  for (Index edge = 0; edge < network.edge_count() && edges.size() < 3;
       edge = network.successors()[edge].back()) {
    edges.emplace_back(network.edge_ids()[edge]);
    if (network.successors()[edge].empty()) break;
  }
  static const ScratchFolder folder;
  static const std::string gps = folder.write("gps", gps_of_trips().substr(0, 500) + "\n");
  const std::string place = "10.0018,0.0015";
  Answers answers;
  answers.add([&] { return navigator.next(edges); });
  answers.add([&] { return navigator.next(edges, place); });
  answers.add([&] { return navigator.destinations(edges, 2); });
  answers.add([&] { return navigator.describe(navigator.plan("10,0", place, 2)); });
  answers.add([&] { return navigator.sample(2, 1).rows(network); });
  answers.add([&] { return score_trips(model, open_trips(model, {gps}).trips).trips.rows(network); });
  return answers.text;
}

std::string& content_of(std::vector<ModelParts::Part>& parts, const std::string& name) {
  return parts.at(std::ranges::find(parts, name, &ModelParts::Part::name) - parts.begin()).content;
}

}  // namespace

const std::string& tiny_model(TinyModel which) {
  static std::string files[kTinyModelCount];
  if (!files[which].empty()) return files[which];
  const ScratchFolder folder;
  which <= kPaperShop ? train_shop(which == kPaperShop ? "paper" : "tuned", folder)
                      : train_town(which, folder);
  return files[which] = folder.read("model");
}

std::string answers_of(const std::string& path) {
  return ModelReader(path).kind() == "routes" ? answers_of(routes::load_model(path))
                                              : answers_of(sessions::load_model(path));
}

ModelParts::ModelParts(const std::string& file) {
  std::uint64_t length = 0;
  std::memcpy(&length, file.data(), sizeof length);
  const Json entries = Json::parse(file.substr(sizeof length, length));
  for (const auto& entry : entries["__metadata__"].items()) {
    if (!entry.key().starts_with("checksum")) metadata.push_back({entry.key(), entry.value()});
  }
  for (const auto& entry : entries.items()) {
    if (entry.key() == "__metadata__") continue;
    const std::size_t begin = entry.value()["data_offsets"][0], end = entry.value()["data_offsets"][1];
    tensors.push_back(
        {entry.key(), file.substr(sizeof length + length + begin, end - begin), entry.value()["dtype"]});
  }
}

std::string& ModelParts::tensor(const std::string& name) { return content_of(tensors, name); }
std::string& ModelParts::text(const std::string& key) { return content_of(metadata, key); }

// The reader takes shapes from the settings, so they are left out.
Json ModelParts::header() const {
  Json entries;
  for (const Part& part : metadata) entries["__metadata__"][part.name] = part.content;
  std::size_t offset = 0;
  for (const Part& part : tensors) {
    entries["__metadata__"]["checksum." + part.name] =
        store::checksum_of(std::as_bytes(std::span(part.content)));
    entries[part.name] = {{"dtype", part.dtype}, {"data_offsets", {offset, offset + part.content.size()}}};
    offset += part.content.size();
  }
  return entries;
}

std::string ModelParts::sealed(Json header) const {
  if (header.contains("__metadata__") && header["__metadata__"].is_object())
    header["__metadata__"]["checksum"] = store::checksum_of_header(header);
  const std::string json = header.dump();
  const std::uint64_t length = json.size();
  std::string file = std::string(reinterpret_cast<const char*>(&length), sizeof length) + json;
  for (const Part& part : tensors) file += part.content;
  return file;
}

std::string ModelParts::sealed() const { return sealed(header()); }

}  // namespace onward
