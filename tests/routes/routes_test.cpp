#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <numeric>
#include <set>
#include <thread>

#include "onward/network/search.h"
#include "onward/routes/queries/detours.h"
#include "onward/routes/queries/navigator.h"
#include "onward/routes/training/evaluate.h"
#include "onward/routes/training/train.h"
#include "support/grid_network.h"
#include "support/scratch_folder.h"

namespace onward::routes {
namespace {

const std::shared_ptr<const Network>& town() {
  static const auto network =
      std::make_shared<const Network>(onward::grid_network(6, 100, {{"00-10", "10-11"}}));
  return network;
}

// Along these junctions.
std::vector<Index> route(const std::vector<int>& nodes) {
  std::vector<Index> edges;
  for (std::size_t i = 1; i < nodes.size(); ++i)
    edges.push_back(town()->edge_ids().find(fmt::format("{:02}-{:02}", nodes[i - 1], nodes[i])).value());
  return edges;
}

// Drivers go north or south first, and only then east or west.
Trips habitual_trips(std::size_t count, std::uint64_t seed) {
  Random random{seed};
  Trips trips;
  while (trips.size() < count) {
    const auto node = [&] { return static_cast<int>(10 * random.below(6) + random.below(6)); };
    std::vector nodes{node()};
    const int goal = node();
    while (nodes.back() % 10 != goal % 10)
      nodes.push_back(nodes.back() + (nodes.back() % 10 < goal % 10 ? 1 : -1));
    while (nodes.back() != goal) nodes.push_back(nodes.back() + (nodes.back() < goal ? 10 : -10));
    if (nodes.size() > 3) trips.add(std::to_string(trips.size()), route(nodes));
  }
  return trips;
}

Trained fit(const std::string& recipe, Json changes, std::size_t trips = 700) {
  changes.emplace("dim", 16);
  changes.emplace("epochs", 6);
  changes.emplace("batch", 16);
  Monitor silent;
  return train(town(), habitual_trips(trips, 1), {make_settings(recipe, changes), {.precision = "fp32"}},
               silent);
}

const Model& tuned() {
  static const Trained trained = fit("tuned", {{"layers", 2}});
  return trained.model;
}

void expect_arrival(const Plan& plan, Ends ends) {
  ASSERT_FALSE(plan.edges.empty());
  EXPECT_EQ(plan.edges.front(), ends.origin);
  EXPECT_EQ(plan.edges.back(), ends.destination);
  for (std::size_t i = 1; i < plan.edges.size(); ++i)
    ASSERT_TRUE(town()->find_turn(plan.edges[i - 1], plan.edges[i]));
}

std::vector<Ends> random_pairs(std::size_t count) {
  Random random{5};
  std::vector<Ends> pairs(count);
  for (Ends& pair : pairs)
    pair = {Index(random.below(town()->edge_count())), Index(random.below(town()->edge_count()))};
  return pairs;
}

TEST(Routes, AModelLearnsAHabitThatShortestPathsLack) {
  const Jagged<Index> test = habitual_trips(200, 2).edges;
  const Json figures = evaluate(tuned(), test),
             baselines = evaluate_baselines(*town(), habitual_trips(600, 1).edges, test);
  EXPECT_GT(figures["route_f1"], 0.99);
  EXPECT_LT(baselines["shortest_path"]["route_f1"], 0.98);
  EXPECT_LT(figures["nll_per_trip"], 0.1 * baselines["trigram"]["nll_per_trip"].get<double>());
}

TEST(Routes, RegretIsTheCostBeyondTheBestTurnWhateverWasAskedBefore) {
  const std::vector<float> costs(town()->turn_count(), 1);
  BackwardDijkstra remaining(*town(), costs);
  const auto regret = [&](const std::vector<int>& nodes, float most) {
    const std::vector<Index> turn = route(nodes);
    return remaining.regret({turn[0], turn[1]}, *town()->find_turn(turn[0], turn[1]), most);
  };
  remaining.aim(route({42, 52})[0]);
  EXPECT_EQ(regret({12, 22, 32}, 9), 0);
  EXPECT_EQ(regret({12, 22, 23}, 0.5), 0.5);
  EXPECT_EQ(regret({12, 22, 23}, 9), 2);
  EXPECT_EQ(regret({12, 22, 23}, 0.5), 0.5);
}

TEST(Routes, RemainingCostsAreThoseOfAHeapWithFreeAndHugeTurns) {
  const Network network = random_network(60, 130);
  Random random{2};
  std::vector<float> costs(network.turn_count());
  for (float& cost : costs) cost = std::array{0.0, 0.02, 1.0, 300.0}[random.below(4)] * random.uniform();
  BackwardDijkstra remaining(network, costs);
  for (Index destination = 0; destination < network.edge_count(); ++destination) {
    EdgeSearch heap(network);
    heap.offer(destination, 0);
    for (Index at = 0; (at = heap.settle_next()) != kNoEdge;) {
      for (const Index before : network.predecessors()[at])
        heap.offer(before, heap.cost(at) + costs[network.find_turn(before, at).value()]);
    }
    remaining.aim(destination);
    for (Index edge = 0; edge < network.edge_count(); ++edge) {
      ASSERT_EQ(remaining.from(edge), heap.cost(edge));
      ASSERT_EQ(remaining.route_from(edge).empty(), heap.cost(edge) == kUnreached);
    }
  }
}

TEST(Routes, ATripsOwnTurnsDoNotGuideIt) {
  const Jagged<Index> others = habitual_trips(30, 3).edges, odd{route({0, 10, 20, 21, 11, 12, 13, 23})};
  TurnCounts turn_counts(*town(), count_turns(*town(), others));
  const Jagged<PackedCost> unseen = guidance_for(turn_counts, odd, Counted::kNo);
  turn_counts.add(odd[0], 1);
  EXPECT_EQ(guidance_for(turn_counts, odd, Counted::kYes), unseen);
  EXPECT_NE(guidance_for(turn_counts, odd, Counted::kNo), unseen);
}

TEST(Routes, PlansAreDistinctLegalAndAsLikelyAsWholeTripsAre) {
  const std::vector<Ends> pairs = random_pairs(40);
  const auto plans = plan_routes(tuned(), pairs, 3);
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    std::set<std::vector<Index>> distinct;
    for (const Plan& plan : plans[i]) {
      expect_arrival(plan, pairs[i]);
      EXPECT_TRUE(distinct.insert(plan.edges).second);
      if (plan.edges.size() == 1) continue;
      EXPECT_NEAR(plan.log_probability, -total_nll(score_turns(tuned(), {plan.edges}).values), 1e-3);
    }
    EXPECT_GE(plans[i].size(), pairs[i].origin == pairs[i].destination ? 1 : 2);
    EXPECT_TRUE(std::ranges::is_sorted(plans[i], std::greater(), &Plan::log_probability));
  }
}

TEST(Routes, AskingForMoreRoutesLeavesTheFirstOnesAsTheyAre) {
  const std::vector<Ends> pairs = random_pairs(100);
  for (const char* recipe : {"tuned", "paper"}) {
    const Trained unsure = fit(recipe, {{"epochs", 1}, {"learning_rate", 0.002}}, 100);
    const auto many = plan_routes(unsure.model, pairs, 30);
    for (const std::size_t k : {1, 3}) {
      const auto few = plan_routes(unsure.model, pairs, k);
      for (std::size_t i = 0; i < pairs.size(); ++i) {
        ASSERT_EQ(few[i].size(), std::min(k, many[i].size()));
        for (std::size_t rank = 0; rank < few[i].size(); ++rank)
          ASSERT_NEAR(few[i][rank].log_probability, many[i][rank].log_probability, 1e-4) << recipe;
      }
    }
  }
}

TEST(Routes, OnlyTheEdgesThatTripsMeetGetRowsIfTheyAreFew) {
  const ScratchFolder folder;
  const std::vector<Index> usual = route({0, 1, 2, 12, 13}), unseen = route({55, 54, 44, 43});
  Trips trips;
  while (trips.size() < 60) trips.add(std::to_string(trips.size()), usual);
  for (const bool lpirnn : {false, true}) {
    // With no guidance, all that the model learns is in its tables.
    const Json changes{{"dim", 8}, {"epochs", 10}, {"batch", 4}, {"learning_rate", 0.05}, {"lpirnn", lpirnn}};
    Monitor silent;
    const Trained trained =
        train(town(), trips, {make_settings("paper", changes), {.precision = "fp32"}}, silent);
    to_file(trained.model).write(folder.path("model"));
    const Model model = load_model(folder.path("model"));
    EXPECT_LT(model.rnn.edge_embeddings().value.rows, 20);
    EXPECT_LT(total_nll(score_turns(model, {usual}).values), 0.2);
    EXPECT_NEAR(total_nll(score_turns(model, {unseen}).values), std::log(3 * 4), 1e-5);
  }
}

TEST(Routes, EachTurnOfAVeryLongTripIsLearnedOnceWithItsOwnGuidance) {
  // It goes round one block, and at last round another, so a stretch with the first one's guidance would
  // show.
  std::vector<int> nodes;
  for (int lap = 0; lap < 300; ++lap)
    nodes.insert(nodes.end(), {22, 23, lap < 200 ? 33 : 13, lap < 200 ? 32 : 12});
  Trips trips;
  trips.add("long", route(nodes));
  // A model that learns nothing and has hardly any memory scores the stretches as it does the whole trip.
  const Json changes{{"epochs", 1},     {"learning_rate", 0}, {"dropout", 0},
                     {"id_dropout", 0}, {"blind_share", 0},   {"zones", 0}};
  Monitor silent;
  const Trained trained =
      train(town(), trips, {make_settings("tuned", changes), {.precision = "fp32"}}, silent);
  EXPECT_EQ(trained.totals.transitions, trips.edges[0].size() - 1);
  const Model& model = trained.model;
  const Jagged<PackedCost> guidance = guidance_for(model.turn_counts, trips.edges, Counted::kYes);
  BatchBuilder whole = model.batch_builder();
  const Route trip = trips.edges[0];
  whole.add({steps_of(trip), trip.back(), guidance[0], trip.back(), true});
  const float loss = model.rnn.loss(model.rnn.query_tape(), whole.batch(), {}).read()[0];
  EXPECT_NEAR(trained.summary()["history"][0]["loss"], loss / trained.totals.transitions, 1e-3);
}

TEST(Routes, PlansAndSamplesArriveHoweverPoorTheModel) {
  const std::vector<Ends> pairs = random_pairs(60);
  std::size_t fallbacks = 0;
  for (const auto& [recipe, changes] :
       std::vector<std::pair<std::string, Json>>{{"paper", {{"lpirnn", true}}},
                                                 {"paper", {{"destination", false}}},
                                                 {"tuned", {{"learning_rate", 0}}}}) {
    const Trained poor = fit(recipe, changes, 20);
    const auto plans = plan_routes(poor.model, pairs, 1);
    const std::vector<Plan> samples = sample_routes(poor.model, pairs, 1);
    for (std::size_t i = 0; i < pairs.size(); ++i) {
      expect_arrival(plans[i].at(0), pairs[i]);
      expect_arrival(samples[i], pairs[i]);
      fallbacks += plans[i][0].fallback;
    }
  }
  EXPECT_GT(fallbacks, 0);
}

TEST(Routes, SamplesFollowTheModelsProbabilities) {
  const Trained unsure = fit("tuned", {{"epochs", 1}, {"learning_rate", 0.004}}, 200);
  const std::vector<Index> trip = route({11, 12, 22, 23, 33});
  const Ends ends{trip.front(), trip.back()};
  const Plan best = plan_routes(unsure.model, std::array{ends}, 1)[0][0];
  const std::vector<Plan> samples = sample_routes(unsure.model, std::vector(2000, ends), 1);
  const auto drawn = std::ranges::count_if(
      samples, [&](const Plan& plan) { return !plan.fallback && plan.edges == best.edges; });
  ASSERT_THAT(std::exp(best.log_probability), testing::AllOf(testing::Gt(0.05), testing::Lt(0.95)));
  EXPECT_NEAR(drawn / 2000.0, std::exp(best.log_probability), 0.035);
}

TEST(Routes, ADetourIsASpanWithItsExtraMetres) {
  const auto found =
      assess(tuned(), {route({2, 12, 22, 23, 33, 32, 42, 52}), route({2, 12, 22, 32, 42, 52})});
  ASSERT_FALSE(found[0].detours.empty());
  EXPECT_EQ(found[0].detours[0].leaves, 1);
  EXPECT_EQ(found[0].detours[0].rejoins, 5);
  EXPECT_NEAR(found[0].detours[0].extra_metres, 200, 0.1);
  EXPECT_GT(found[0].score, threshold_for(tuned(), 700));
  EXPECT_EQ(found[1].score, 0);
}

TEST(Routes, ScalingTheLogitsIsTheSameInTheWeights) {
  Trained trained = fit("tuned", {{"epochs", 1}, {"lpirnn", true}}, 100);
  const Jagged<Index> trips = habitual_trips(10, 2).edges;
  const Jagged<PackedCost> guidance = guidance_for(trained.model.turn_counts, trips, Counted::kNo);
  const double expected = total_nll(score_turns(trained.model, trips, guidance, 0.5f).values);
  trained.model.rnn.scale_logits(0.5f);
  EXPECT_NEAR(total_nll(score_turns(trained.model, trips).values), expected, 1e-3);
}

TEST(Routes, ThreadsShareALoadedModel) {
  const ScratchFolder folder;
  to_file(tuned()).write(folder.path("town.onward"));
  const Model model = load_model(folder.path("town.onward"));
  const auto answers = [](const Navigator& navigator) {
    return Json{navigator.describe(navigator.plan("10.0001,0", "45-55", 2)),
                navigator.next({"00-10"}, "45-55"), navigator.destinations({"00-01", "01-02"}, 3)};
  };
  const Json expected = answers(Navigator(tuned()));
  EXPECT_EQ(expected[1]["edges"].size(), 2) << "the left turn is forbidden";
  const Navigator shared(model);
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (int i = 0; i < 4; ++i) threads.emplace_back([&] { EXPECT_EQ(answers(shared), expected); });
}

struct Interrupter : Monitor {
  void on_step(const Progress& progress) override {
    if (progress.stage == stage) throw std::runtime_error("interrupted");
  }
  std::string stage;
};

// At this rate a few trips are soon learned by heart.
TEST(Routes, TrainingKeepsItsBestEpochAlsoWhenResumed) {
  const ScratchFolder folder;
  Trips trips = habitual_trips(40, 1);
  std::iota(trips.start_times.begin(), trips.start_times.end(), 0);
  const Json changes{
      {"dim", 16}, {"batch", 4}, {"learning_rate", 0.05}, {"patience", 4}, {"validation_share", 0.25}};
  TrainOptions options{make_settings("paper", changes), {.precision = "fp32"}};
  Interrupter monitor;
  const Trained whole = train(town(), trips, options, monitor);
  const Json history = whole.summary()["history"];
  ASSERT_EQ(history.size(), whole.totals.kept_stage + 5);
  Jagged<Index> newest;
  for (std::size_t row = 30; row < 40; ++row) newest.add_row(trips.edges[row]);
  const auto nll = [&](const Model& model) { return total_nll(score_turns(model, newest).values) / 10; };
  EXPECT_DOUBLE_EQ(nll(whole.model), history[whole.totals.kept_stage]["validation"]["nll_per_trip"]);

  options.checkpoint = folder.path("checkpoint");
  options.checkpoint_seconds = 0;
  monitor.stage = history.back()["stage"];
  EXPECT_THROW(train(town(), trips, options, monitor), std::runtime_error);
  monitor.stage = history.front()["stage"];
  const Trained resumed = train(town(), trips, options, monitor);
  EXPECT_EQ(resumed.summary()["history"], history);
  EXPECT_EQ(nll(resumed.model), nll(whole.model));
}

TEST(Routes, F1WeighsDistinctEdgesByLengthAndTiesCountAgainstAModel) {
  EXPECT_NEAR(route_f1(*town(), route({0, 1, 2, 3}), route({0, 1, 0, 1})), 0.4, 1e-6);
  const std::vector<float> logits{2, 2};
  EXPECT_FALSE(score_turn(logits, 0).expected);
  EXPECT_FLOAT_EQ(score_turn(logits, 0).nll, std::log(2.0f));
}

}  // namespace
}  // namespace onward::routes
