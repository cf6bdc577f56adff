#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "onward/routes/training/train.h"
#include "onward/sessions/model/settings.h"
#include "onward/train/settings.h"
#include "support/grid_network.h"
#include "support/op_check.h"
#include "support/refusal.h"
#include "support/scratch_folder.h"

namespace onward::routes {
namespace {

const std::shared_ptr<const Network>& village() {
  static const auto network = std::make_shared<const Network>(onward::grid_network(4));
  return network;
}

// Each starts a minute after the last, and takes as many seconds an edge as its row number.
Trips random_walks(std::size_t count) {
  Random random{1};
  Trips trips;
  for (std::size_t row = 0; row < count; ++row) {
    std::vector<Index> edges{static_cast<Index>(random.below(village()->edge_count()))};
    std::vector<float> entries{0};
    while (edges.size() < 3 + row % 4) {
      const Route turns = village()->successors()[edges.back()];
      edges.push_back(turns[random.below(turns.size())]);
      entries.push_back(entries.back() + row);
    }
    trips.add(std::to_string(row), edges, 60.0 * row, fmt::format("van{}", row % 3), entries);
  }
  return trips;
}

// An untrained model, and a batch of trips with and without their destinations.
struct Untrained {
  explicit Untrained(const Settings& settings)
      : zoning(make_zones(*village(), walks, settings.zones, {1})),
        model(settings, village(), count_turns(*village(), trips), zoning.zones, {}, backend) {
    const Jagged<PackedCost> guidance = guidance_for(model.turn_counts, trips, Counted::kYes);
    for (std::size_t row = 0; row < trips.size(); ++row) {
      const Route trip = trips[row];
      Example example{.steps = steps_of(trip), .next = trip.back(), .counted = true};
      if (settings.needs_destination() || (settings.destination && row % 2 == 0)) {
        example.destination = trip.back();
        example.hide_id = row == 2;
        if (settings.steered()) example.guidance = guidance[row];
      } else if (settings.zones > 0) {
        example.zone = zoning.zone_of_edge[trip.back()];
      }
      builder.add(example);
    }
  }

  const Backend& backend = backend_for({.precision = "fp32"}, Work::kTraining);
  const Trips walks = random_walks(6);
  const Jagged<Index>& trips = walks.edges;
  const Zoning zoning;
  const Model model;
  BatchBuilder builder = model.batch_builder();
};

// RouteRnn::loss() returns that of the turns alone, so that of the zones is worked out from their logits.
double whole_loss(const Untrained& net, Tape& tape) {
  const Batch& batch = net.builder.batch();
  const RouteRnn& rnn = net.model.rnn;
  double zone_loss = 0;
  if (!batch.zones.empty()) {
    const std::size_t zones = net.model.zones.edges.size();
    Jagged<Index> candidates;
    while (candidates.size() < batch.zones.size()) {
      for (Index zone = 0; zone < zones; ++zone) candidates.values.push_back(zone);
      candidates.end_row();
    }
    tape.start_training({3});
    const Var logits =
        rnn.zone_logits(gather(rnn.encode(tape, batch), batch.blind_steps), candidates, net.model.zone_facts);
    const std::span<const float> probabilities = softmax(logits, candidates).read();
    for (std::size_t step = 0; step < batch.zones.size(); ++step)
      zone_loss -= std::log(probabilities[step * zones + batch.zones[step]]);
  }
  tape.start_training({3});
  return rnn.loss(tape, batch, net.model.zone_facts).read()[0] + 0.1 * zone_loss / batch.trips.size();
}

class RouteGradients : public testing::TestWithParam<std::pair<const char*, const char*>> {};

INSTANTIATE_TEST_SUITE_P(Each, RouteGradients,
                         testing::Values(std::pair("paper", "{}"),
                                         std::pair("paper", R"({"lpirnn": true, "layers": 2})"),
                                         std::pair("tuned", R"({"zones": 3})"),
                                         std::pair("tuned", R"({"zones": 3, "lpirnn": true, "layers": 2})"),
                                         std::pair("tuned", R"({"zones": 3, "destination": false})")));

TEST_P(RouteGradients, MatchFiniteDifferences) {
  Json changes = Json::parse(GetParam().second);
  changes["dim"] = 6;
  if (changes.contains("zones")) changes["guide_dim"] = 5;
  const Untrained net(make_settings(GetParam().first, changes));
  const Parameters& parameters = net.model.rnn.parameters();
  ASSERT_EQ(net.builder.batch().zones.empty(), !changes.contains("zones"));
  // The usual weights are so small that many slopes would be lost in rounding.
  for (const Parameter& parameter : parameters) fill_uniform(parameter, 0.5f, 1);

  Tape tape(net.backend);
  whole_loss(net, tape);
  std::vector<Plain> gradients(parameters.size(), Plain{0, 0});
  for (const ParameterGradient& gradient : tape.backward())
    gradients[gradient.parameter->number] = summed(net.backend, gradient);
  for (const Parameter& parameter : parameters) {
    const std::vector<double>& slopes = gradients[parameter.number].values;
    ASSERT_EQ(slopes.size(), parameter.value.size()) << parameter.name;
    const std::size_t steepest =
        std::ranges::max_element(slopes, {}, [](double x) { return std::abs(x); }) - slopes.begin();
    EXPECT_GT(std::abs(slopes[steepest]), 2e-3) << parameter.name;
    for (const std::size_t at : {steepest, std::size_t{0}, slopes.size() / 2, slopes.size() - 1}) {
      const float value = parameter.read()[at], step = 2e-3f;
      const auto loss_at = [&](float moved) {
        set_weight(parameter, at, moved);
        return whole_loss(net, tape);
      };
      const double above = loss_at(value + step), below = loss_at(value - step), here = loss_at(value);
      // With a kink of ReLU within the step, only the difference to the other side is a slope.
      const double slope =
          std::min({(above - below) / (2 * step), (above - here) / step, (here - below) / step},
                   [&](double a, double b) { return std::abs(a - slopes[at]) < std::abs(b - slopes[at]); });
      EXPECT_NEAR(slopes[at], slope, 5e-4 + 5e-3 * std::abs(slope)) << parameter.name << " " << at;
    }
  }
}

TEST(RouteFeatures, SwitchingAGroupOffTakesOutJustItsColumns) {
  struct Group {
    const char* setting;
    std::size_t step_width, turn_width;
  };
  const auto without = [](const std::vector<float>& rows, std::size_t width, std::size_t first,
                          std::size_t count) {
    std::vector<float> rest;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (i % width < first || i % width >= first + count) rest.push_back(rows[i]);
    }
    return rest;
  };
  const Untrained all(make_settings("tuned", Json::object()));
  std::size_t step = 0, turn = 0;
  for (const Group group : {Group{"place_features", 16, 0},
                            {"road_features", 4, 9},
                            {"count_features", 0, 3},
                            {"bearing_features", 4, 6},
                            {"length_features", 3, 7},
                            {"habit_features", 3, 7}}) {
    const Untrained fewer(make_settings("tuned", {{group.setting, false}}));
    EXPECT_EQ(fewer.builder.batch().step_features,
              without(all.builder.batch().step_features, 30, step, group.step_width))
        << group.setting;
    EXPECT_EQ(fewer.builder.batch().choice_features,
              without(all.builder.batch().choice_features, 32, turn, group.turn_width))
        << group.setting;
    step += group.step_width;
    turn += group.turn_width;
  }
  Json none;
  for (const std::string group : {"road", "count", "bearing", "length", "habit"})
    none[group + "_features"] = false;
  EXPECT_THAT([&] { make_settings("tuned", none); }, Refuses("guide_dim=0"));
}

TEST(RouteDataset, ItsSplitKeepsEveryColumnAndIsMadeOnceForTheSameHoldOut) {
  const Dataset dataset = prepare(village(), random_walks(40));
  Monitor silent;
  const auto split = dataset.split(make_settings("paper", {{"validation_share", 0.25}}), silent);
  ASSERT_EQ(split->validation.size(), 10);
  EXPECT_EQ(split->validation.id(1), "31");
  EXPECT_EQ(split->validation.vehicle(1), "van1");
  EXPECT_EQ(split->validation.entry_times[1][2], 62);
  EXPECT_EQ(split->training.entry_times[29][1], 29);
  EXPECT_TRUE(split->training_guidance.empty());

  EXPECT_EQ(dataset.split(make_settings("tuned", {{"validation_share", 0.25}, {"seed", 9}}), silent), split);
  EXPECT_EQ(split->training_guidance.size(), 30);
  EXPECT_EQ(
      dataset.split(make_settings("tuned", {{"validation_share", 0.5}}), silent)->training_guidance.size(),
      20);
}

TEST(RouteDataset, AFitDoesNotDependOnThoseBefore) {
  const Dataset dataset = prepare(village(), random_walks(40));
  const ScratchFolder folder;
  Monitor silent;
  const auto bytes = [&](const Trained& trained) {
    to_file(trained.model).write(folder.path("model"));
    return folder.read("model");
  };
  for (const char* recipe : {"tuned", "paper", "tuned"}) {
    const Settings settings = make_settings(recipe, {{"dim", 4}, {"epochs", 2}});
    EXPECT_TRUE(bytes(fit(dataset, settings, silent)) ==
                bytes(train(village(), dataset.trips(), {settings}, silent)))
        << recipe;
  }
}

template <class AnySettings>
void expect_no_setting_from_the_recipe() {
  const ScratchFolder folder;
  ModelWriter file("any");
  file.describe("recipe", "tuned");
  file.describe("settings", {{"dim", 7}});
  file.write(folder.path("model"));
  const auto loaded = load_settings<AnySettings>(ModelReader(folder.path("model")));
  EXPECT_EQ(loaded.recipe, "tuned");
  EXPECT_EQ(to_json(loaded), to_json(AnySettings{.dim = 7}));
}

TEST(SavedSettings, ThoseThatAFileLacksDoNotComeFromTodaysRecipe) {
  expect_no_setting_from_the_recipe<Settings>();
  expect_no_setting_from_the_recipe<sessions::Settings>();
}

}  // namespace
}  // namespace onward::routes
