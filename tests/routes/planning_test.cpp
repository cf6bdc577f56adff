#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "onward/routes/planning/closing.h"
#include "onward/routes/planning/course.h"
#include "onward/routes/queries/likelihood.h"
#include "onward/routes/queries/navigator.h"
#include "onward/routes/training/evaluate.h"
#include "onward/routes/training/judge.h"
#include "onward/routes/training/train.h"
#include "support/grid_network.h"
#include "support/scratch_folder.h"

namespace onward::routes::planning_test {
namespace {

Model trained_on(Network roads, const std::vector<std::vector<std::string>>& pieces,
                 bool as_one_trip = false) {
  const auto network = std::make_shared<const Network>(std::move(roads));
  Trips trips;
  for (std::size_t i = 0; i < 60 * pieces.size(); ++i) {
    std::vector<Index> edges;
    for (const std::string& id : pieces[i % pieces.size()])
      edges.push_back(network->edge_ids().find(id).value());
    trips.add(std::to_string(as_one_trip ? i / pieces.size() : i), edges);
  }
  Monitor silent;
  const Json changes{{"dim", 8}, {"epochs", 4}, {"batch", 8}};
  return train(network, trips, {make_settings("tuned", changes), {.precision = "fp32"}}, silent).model;
}

// Five by five junctions, 200 m apart.
const Model& town() {
  static const Model model =
      trained_on(onward::grid_network(5, 200), {{"00-10", "10-20", "20-30", "30-40", "40-41"},
                                                {"44-34", "34-24", "24-23", "23-22"},
                                                {"02-12", "12-22", "22-32", "32-33"}});
  return model;
}

// One-way round a block of 600 by 200 m, with an island 100 m inside it and another far to the north.
const Model& block() {
  static const Model model = [] {
    NetworkBuilder builder;
    for (const auto& [node, east, north] : {std::tuple("a", 0, 0),
                                            {"b", 600, 0},
                                            {"c", 600, 200},
                                            {"d", 0, 200},
                                            {"p", 280, 95},
                                            {"q", 320, 95},
                                            {"x", 0, 5000},
                                            {"y", 100, 5000}})
      builder.place_node(node, metres(east, north));
    for (const std::string id : {"ab", "bc", "cd", "da", "pq", "qp", "xy"})
      builder.add_edge({id, id.substr(0, 1), id.substr(1)});
    return trained_on(std::move(builder).build(), {{"ab", "bc", "cd"}, {"cd", "da", "ab"}});
  }();
  return model;
}

Place at(double east, double north) { return {.point = metres(east, north)}; }
Place edge(const std::string& id) { return {town().network->edge_ids().find(id).value()}; }

Itinerary best(const Model& model, std::vector<Place> places, const PlanOptions& options = {}) {
  return plan_journey(model, {std::move(places)}, options).routes.at(0);
}

std::string edges_along(const Model& model, const Itinerary& route) {
  return ids_of(*model.network, route.edges());
}

TEST(Planning, LandmarksAndClosuresLeaveCostsExact) {
  const Network network = random_network(150, 380);
  Random random{3};
  std::vector<std::uint32_t> counts(network.turn_count());
  for (std::uint32_t& count : counts) count = random.below(3) * random.below(40);
  TurnCounts turn_counts(network, counts);
  turn_counts.find_landmarks();
  Closures closures;
  for (int i = 0; i < 20; ++i) closures.close(random.below(network.edge_count()));
  for (const Metric metric : {kLength, kHabit}) {
    BackwardDijkstra plain(network, turn_counts.costs(metric), closures),
        directed(turn_counts, metric, closures);
    for (Index destination = 0; destination < network.edge_count(); destination += 3) {
      const Index origin = random.below(network.edge_count());
      plain.aim(destination);
      directed.aim(destination, std::array{origin});
      for (Index i = 0; i < 40; ++i) {
        const Index asked = (origin + i) % network.edge_count();
        ASSERT_EQ(directed.from(asked, plain.from(asked)), plain.from(asked));
        for (const Index driven : directed.route_from(asked)) ASSERT_FALSE(closures.closed(driven));
      }
    }
  }
}

TEST(Planning, ARouteStartsAndEndsPartWayAlongItsEdges) {
  const Itinerary route = best(town(), {at(50, 7), at(805, 120)});
  const Leg& leg = route.legs.at(0);
  EXPECT_EQ(edges_along(town(), route), "00-10 10-20 20-30 30-40 40-41");
  EXPECT_NEAR(leg.from.offset, 50, 0.1);
  EXPECT_NEAR(leg.from.distance, 7, 0.1);
  EXPECT_NEAR(leg.length, 870, 0.1);
  const std::vector<LonLat> line = line_of(*town().network, leg);
  EXPECT_NEAR(line_length(line), 870, 0.1);
  EXPECT_LT(distance(line.back(), metres(800, 120)), 0.1);
  EXPECT_NEAR(route.log_probability, -total_nll(score_turns(town(), {leg.edges}).values), 1e-3);
}

TEST(Planning, PlacesOnOneEdgeKeepTheirOrder) {
  EXPECT_EQ(edges_along(town(), best(town(), {at(70, 0), at(117, 0)})), "00-10");
  const Itinerary back = best(town(), {at(117, 0), at(70, 0)});
  EXPECT_EQ(edges_along(town(), back), "10-00");
  EXPECT_NEAR(back.length(), 47, 0.1);
  const Itinerary round = best(block(), {at(400, 0), at(350, 0)});
  EXPECT_EQ(edges_along(block(), round), "ab bc cd da ab");
  EXPECT_NEAR(round.length(), 1550, 0.1);
  EXPECT_EQ(best(block(), {at(400, 0), at(396, 0)}).length(), 0);
  EXPECT_EQ(best(town(), {at(390, 20), at(390, 20)}).length(), 0);
}

TEST(Planning, AHeadingAndARadiusRuleRoadsOut) {
  Place start = at(300, 5);
  EXPECT_THAT(edges_along(town(), best(town(), {start, at(700, 0)})), testing::StartsWith("10-20"));
  start.heading = 280;
  EXPECT_THAT(edges_along(town(), best(town(), {start, at(700, 0)})), testing::StartsWith("20-10"));
  start.radius = 4;
  const Refusal refusal = plan_journey(town(), {{at(700, 0), start}}).refusal.value();
  EXPECT_EQ(std::pair(refusal.why, refusal.place), std::pair(Refusal::kNoRoad, std::size_t{1}));
}

TEST(Planning, WhereTripsEndDecidesBetweenRoadsAsNear) {
  // Trips end on 32-33, and none on 32-42.
  EXPECT_EQ(edges_along(town(), best(town(), {at(100, 400), at(640, 438)})), "02-12 12-22 22-32 32-33");
}

TEST(Planning, APairIsRefusedOnlyIfNoConnectedRoadIsNear) {
  EXPECT_NEAR(best(block(), {at(10, 0), at(300, 94)}).legs[0].to.distance, 94, 0.1);
  EXPECT_EQ(edges_along(block(), best(block(), {at(285, 95), at(315, 95)})), "pq");
  EXPECT_EQ(plan_journey(block(), {{at(10, 0), at(50, 5000)}}).refusal.value().why, Refusal::kNoRoute);
}

TEST(Planning, ViaPointsAreLegsOfOneRoute) {
  const std::vector<Itinerary> routes =
      plan_journey(town(), {{at(50, 0), at(300, 600), edge("44-43"), at(700, 0)}}, {.k = 4}).routes;
  ASSERT_EQ(routes.size(), 4);
  EXPECT_TRUE(std::ranges::is_sorted(routes, std::greater(), &Itinerary::log_probability));
  for (const Itinerary& route : routes) {
    ASSERT_EQ(route.legs.size(), 3);
    EXPECT_LT(distance(route.legs[0].to.point, metres(300, 600)), 0.1);
    EXPECT_EQ(route.legs[2].edges.front(), edge("44-43").edge);
    EXPECT_NEAR(line_length(line_of(*town().network, route.whole())), route.length(), 0.5);
    EXPECT_NEAR(route.legs[0].duration.median + route.legs[1].duration.median + route.legs[2].duration.median,
                route.duration.median, 0.1);
    const std::vector<Index> edges = route.edges();
    for (std::size_t i = 1; i < edges.size(); ++i)
      ASSERT_TRUE(town().network->find_turn(edges[i - 1], edges[i]));
  }
}

TEST(Planning, NoRouteTakesAClosedEdge) {
  const Network& network = *town().network;
  const auto corner = [](double east, double north) {
    return fmt::format("{} {}", metres(east, north).lon, metres(east, north).lat);
  };
  // A wall that holds no junction, across the three southern streets.
  const std::string wall = fmt::format("POLYGON (({}, {}, {}, {}))", corner(290, -9), corner(310, -9),
                                       corner(310, 500), corner(290, 500));
  PlanOptions options{.k = 20};
  close_area(network, parse_polygons(wall).at(0), options.closures);
  std::vector<Index> closed;
  for (Index i = 0; i < network.edge_count(); ++i) {
    if (options.closures.closed(i)) closed.push_back(i);
  }
  ASSERT_EQ(closed.size(), 6);
  for (const Method method : {Method::kLikeliest, Method::kUsual, Method::kShortest}) {
    options.method = method;
    for (const Itinerary& route : plan_journey(town(), {{at(50, 0), at(700, 0)}}, options).routes)
      EXPECT_THAT(route.edges(), testing::Each(testing::Not(testing::AnyOfArray(closed))));
    EXPECT_GT(best(town(), {at(50, 0), at(700, 0)}, options).length(), 1800);
  }
  for (const char* id : {"13-23", "14-24"}) options.closures.close(edge(id).edge);
  EXPECT_EQ(plan_journey(town(), {{edge("00-10"), edge("30-40")}}, options).refusal.value().why,
            Refusal::kNoRoute);
}

TEST(Planning, APlanGoesRoundACorrectionAndRejoinsItsRoute) {
  NetworkData roads = onward::grid_network(5, 200).data();
  const Index last = roads.edge_ids.size() - 1;  // 44-43.
  roads.corrections = {{.edge = last, .from = last - 1, .trips = 60, .vehicles = 9}};
  const Model model = trained_on(Network(std::move(roads)),
                                 {{"04-14", "14-24", "24-34", "34-44", "44-43", "43-42", "42-41", "41-40"}});
  const Journey journey{{at(50, 800), at(800, 50)}};
  EXPECT_EQ(edges_along(model, best(model, journey.places, {.use_corrections = true})),
            "04-14 14-24 24-34 34-44 44-43 43-42 42-41 41-40");
  const std::vector<Itinerary> routes = plan_journey(model, journey, {.k = 20}).routes;
  EXPECT_EQ(edges_along(model, routes.at(0)), "04-14 14-24 24-34 34-33 33-43 43-42 42-41 41-40");
  for (const Itinerary& route : routes) {
    EXPECT_FALSE(uses_corrections(*model.network, route.whole()));
    EXPECT_EQ(std::ranges::count(routes, route.edges(), &Itinerary::edges), 1);
  }
  EXPECT_EQ(plan_journey(model, {{at(50, 800), {last}}}).refusal.value().why, Refusal::kNoRoad);
}

TEST(Planning, AFarPlanIsMadeInStages) {
  NetworkBuilder builder;
  std::vector<std::string> first;
  for (int i = 0; i < 400; ++i) {
    for (const std::string lane : {"a", "b"})
      builder.add_edge({lane + std::to_string(i), std::to_string(i), std::to_string(i + 1)});
    if (i < 6) first.push_back("a" + std::to_string(i));
  }
  const Model model = trained_on(std::move(builder).build(), {first});
  const std::vector<Itinerary> routes = plan_journey(model, {{{0}, {798}}}, {.k = 3}).routes;
  ASSERT_EQ(routes.size(), 3);
  EXPECT_NE(routes[0].edges(), routes[1].edges());
  for (const Itinerary& route : routes) {
    ASSERT_EQ(route.edges().size(), 400);
    for (Index i = 0; const Index driven : route.edges()) ASSERT_EQ(model.network->from_node(driven), i++);
  }
}

TEST(Planning, ARoughCourseKeepsItsPlacesAndItsClosures) {
  NetworkBuilder builder;
  for (int i = 0; i < 700; ++i) {
    for (const std::string lane : {"a", "b"})
      builder.add_edge({lane + std::to_string(i), std::to_string(i), std::to_string(i + 1)});
  }
  const Model model = trained_on(std::move(builder).build(), {{"a0", "a1", "a2"}});
  Closures closures;
  for (const Index lane : {300, 303, 1000}) closures.close(lane);
  UsualWays ways(model, kHabit, closures);
  const std::vector<Place> places{{0}, {21}, {700}, {1399}};
  const Itinerary route = set_rough_course(model, places, closures, ways).routes.at(0);
  ASSERT_EQ(route.legs.size(), 3);
  for (std::size_t i = 0; i < 3; ++i) {
    EXPECT_EQ(route.legs[i].edges.back(), places[i + 1].edge);
    EXPECT_EQ(route.legs[i].to.edge, places[i + 1].edge);
  }
  ASSERT_EQ(route.edges().size(), 700);
  for (Index i = 0; const Index driven : route.edges()) {
    ASSERT_EQ(model.network->from_node(driven), i++);
    ASSERT_FALSE(closures.closed(driven));
  }
  closures.close(1001);
  const Refusal refusal = set_rough_course(model, places, closures, ways).refusal.value();
  EXPECT_EQ(std::pair(refusal.why, refusal.place), std::pair(Refusal::kNoRoute, std::size_t{2}));
}

TEST(Planning, AMatrixHoldsTheUsualWaysAndNoHoles) {
  for (const Model* model : {&town(), &block()}) {
    std::vector places{at(300, 94), at(400, 0), at(350, 0), at(0, -9000)};
    for (Random random{1}; places.size() < 14;)
      places.push_back(at(random.uniform(0, 600), random.uniform(-30, 230)));
    const TravelMatrix matrix = travel_matrix(*model, places, places);
    for (std::size_t row = 0, cell = 0; row < places.size(); ++row) {
      for (std::size_t column = 0; column < places.size(); ++column, ++cell) {
        ASSERT_EQ(std::isnan(matrix.metres[cell]), row == 3 || column == 3);
        if (row == 3 || column == 3) continue;
        const Itinerary usual = best(*model, {places[row], places[column]}, {.method = Method::kUsual});
        EXPECT_NEAR(matrix.metres[cell], usual.length(), 0.1);
        EXPECT_NEAR(matrix.seconds[cell], usual.duration.median, 0.1 * usual.duration.median);
      }
    }
  }
}

TEST(Planning, ABreakIsNoDestinationAndPiecesCountAsOneTrip) {
  const Model model =
      trained_on(onward::grid_network(5, 200), {{"00-10", "10-20"}, {"30-40", "40-41"}}, true);
  const Network& network = *model.network;
  EXPECT_EQ(ids_of(network, model.zones.edges), "40-41");
  EXPECT_EQ(ids_of(network, model.demand[0]), "00-10 40-41");
  EXPECT_EQ(Json::parse(model.training)["trips"], 60);
  Trips test;
  test.add("1", std::array{edge("00-10").edge, edge("10-20").edge});
  test.add("1", std::array{edge("30-40").edge, edge("40-41").edge});
  const Json figures = evaluate(model, test);
  EXPECT_EQ(figures["trips"], 1);
  EXPECT_NEAR(figures["route_f1"], 8.0 / 9, 1e-3);
}

TEST(Planning, FixesJudgeAPlanWithNoMap) {
  const std::vector<Fix> fixes{{metres(0, 0)}, {metres(500, 30)}, {metres(1000, 0)}, {metres(1000, 1000)}};
  const Agreement agreement = judge(std::array{metres(0, 0), metres(500, 0)}, fixes);
  const double recall = 540.0 / 2002;
  EXPECT_NEAR(agreement.overlap_f1, 2 * recall / (1 + recall), 0.01);
  EXPECT_EQ(agreement.fixes_on_route, 0.5);
  EXPECT_NEAR(agreement.length_error, 0.75, 0.001);
  EXPECT_EQ(judge({}, fixes).overlap_f1, 0);
}

TEST(Planning, AFileKeepsItsLandmarks) {
  const ScratchFolder folder;
  to_file(town()).write(folder.path("model"));
  const Model model = load_model(folder.path("model"));
  ASSERT_FALSE(model.turn_counts.landmarks()[kHabit].rows.empty());
  EXPECT_EQ(model.turn_counts.landmarks()[kHabit].rows, town().turn_counts.landmarks()[kHabit].rows);
}

}  // namespace
}  // namespace onward::routes::planning_test
