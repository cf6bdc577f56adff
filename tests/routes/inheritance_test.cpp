#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "onward/routes/queries/likelihood.h"
#include "onward/routes/training/train.h"
#include "support/grid_network.h"
#include "support/refusal.h"

namespace onward::routes {
namespace {

using testing::ElementsAre;

// A straight two-way road, with a junction at each of these places.
std::shared_ptr<const Network> road_cut_at(const std::vector<int>& cuts) {
  NetworkBuilder builder;
  for (const int cut : cuts) builder.place_node(std::to_string(cut), metres(cut, 0));
  for (std::size_t i = 1; i < cuts.size(); ++i) {
    const std::string a = std::to_string(cuts[i - 1]), b = std::to_string(cuts[i]);
    builder.add_edge({fmt::format("{}-{}", a, b), a, b});
    builder.add_edge({fmt::format("{}-{}", b, a), b, a});
  }
  return std::make_shared<const Network>(std::move(builder).build());
}

Trips trips_along(const Network& network, const std::vector<std::string>& ids, int count) {
  std::vector<Index> edges;
  for (const std::string& id : ids) edges.push_back(network.edge_ids().find(id).value());
  Trips trips;
  for (int trip = 0; trip < count; ++trip) trips.add(std::to_string(trip), edges);
  return trips;
}

std::shared_ptr<const Model> fitted(const Dataset& dataset, const Settings& settings) {
  Monitor silent;
  return std::make_shared<const Model>(
      fit(dataset, TrainOptions{settings, {.precision = "fp32"}}, silent).model);
}

TEST(Inheritance, CountsAndEndsFollowRoadsThatWereCutOrJoined) {
  const auto old = road_cut_at({0, 100, 200, 300, 400}), now = road_cut_at({0, 100, 140, 200, 400});
  const Trips trips = trips_along(*old, {"0-100", "100-200", "200-300", "300-400"}, 7);
  const auto previous = fitted(prepare(old, trips), make_settings("tuned", {{"epochs", 1}, {"dim", 4}}));
  const Inheritance inheritance(previous, *now);

  const Trips same = trips_along(*now, {"0-100", "100-140", "140-200", "200-400"}, 7);
  std::vector<std::uint32_t> counts(now->turn_count());
  inheritance.add_turn_counts(counts);
  EXPECT_EQ(counts, count_turns(*now, same.edges));
  const Jagged<Index> demand = inheritance.demand();
  ASSERT_EQ(demand.size(), 7);
  EXPECT_THAT(demand[0], ElementsAre(same.edges[0].front(), same.edges[0].back()));
  EXPECT_THAT(inheritance.zones().edges, ElementsAre(same.edges[0].back()));

  const auto elsewhere = road_cut_at({5000, 5100});
  EXPECT_THAT([&] { return Inheritance(previous, *elsewhere).summary(); }, Refuses("the same place"));
}

// The paper's models see no counts, so with nothing more learned they must answer exactly as before.
TEST(Inheritance, WeightsFollowTheirEdgesAndTurnsToOtherRows) {
  std::vector<int> cuts;
  for (int cut = 0; cut < 2000; cut += 100) cuts.push_back(cut);
  const auto old = road_cut_at(cuts);
  cuts.insert(cuts.begin(), -100);
  const auto now = road_cut_at(cuts);
  const std::vector<std::string> learned{"900-1000", "1000-1100", "1100-1000", "1000-900"};
  for (const bool lpirnn : {false, true}) {
    const Json changes{{"epochs", 3}, {"dim", 4}, {"learning_rate", 0.1}, {"lpirnn", lpirnn}};
    const Trips before = trips_along(*old, learned, 10), after = trips_along(*now, learned, 1);
    const auto previous = fitted(prepare(old, before), make_settings("paper", changes));
    ASSERT_TRUE(previous->rows.shares_first_row());
    const auto model = fitted(prepare(now, trips_along(*now, {"0-100", "100-200"}, 2), {}, previous),
                              continued_settings(*previous, {{"learning_rate", 0}}));
    EXPECT_NEAR(total_nll(score_turns(*model, after.edges)[0]),
                total_nll(score_turns(*previous, before.edges)[0]), 1e-5);
    EXPECT_EQ(trips_learned(*model), 12);
  }
}

}  // namespace
}  // namespace onward::routes
