#include <gmock/gmock.h>

#include "onward/maps/osm.h"
#include "onward/maps/road_rules.h"
#include "onward/network/costing.h"
#include "support/grid_network.h"
#include "support/scratch_folder.h"

namespace onward {
namespace {

TEST(Profile, AnotherVehicleGetsMoreRoadsAndTheSameIds) {
  std::string xml = R"(<osm version="0.6">
    <way id="1"><nd ref="1"/><nd ref="2"/><nd ref="3"/><tag k="highway" v="primary"/>
      <tag k="oneway" v="yes"/><tag k="oneway:psv" v="no"/></way>
    <way id="2"><nd ref="2"/><nd ref="4"/><tag k="highway" v="service"/>
      <tag k="access" v="no"/><tag k="taxi" v="yes"/></way>)";
  for (int node = 1; node <= 4; ++node)
    xml += fmt::format(R"(<node id="{0}" lon="10.00{0}" lat="50"/>)", node);
  const ScratchFolder folder;
  const std::string path = folder.write("map.osm", xml + "</osm>");
  const Network cars = read_osm(path, OsmFormat::kXml).network,
                taxis = read_osm(path, OsmFormat::kXml, kTaxi).network;
  ASSERT_EQ(cars.edge_count(), 2);
  ASSERT_EQ(taxis.edge_count(), 6);
  for (Index edge = 0; edge < cars.edge_count(); ++edge)
    EXPECT_TRUE(std::ranges::equal(taxis.shape(taxis.edge_ids().find(cars.edge_ids()[edge]).value()),
                                   cars.shape(edge)));
  EXPECT_THAT(taxis.data().access, testing::ElementsAre(kAllVehicles, kTaxis | kBuses, kAllVehicles,
                                                        kTaxis | kBuses, kTaxis, kTaxis));
}

TEST(Profile, TaxisMayUseContraflowLanesAndPedestrianStreetsThatAdmitThem) {
  const auto open_to = [](const Tags& way) {
    const Directions directions = drivable_directions(way);
    return format_access(directions.forward.access) + " / " + format_access(directions.backward.access);
  };
  const auto one_way = [&](std::string_view key, std::string_view value) {
    return open_to({{{"highway", "primary"}, {"oneway", "yes"}, {key, value}}});
  };
  EXPECT_EQ(one_way("lanes:psv:backward", "1"), "car taxi bus / taxi bus");
  EXPECT_EQ(one_way("taxi:backward", "designated"), "car taxi bus / taxi");
  EXPECT_EQ(one_way("lanes:bus:backward", "1"), "car taxi bus / bus");
  EXPECT_EQ(one_way("lanes:psv:backward", "0"), "car taxi bus / ");
  EXPECT_EQ(one_way("vehicle:backward", "yes"), "car taxi bus / ");
  EXPECT_EQ(open_to({{{"highway", "pedestrian"}, {"access", "no"}, {"psv", "yes"}, {"bus", "no"}}}),
            "taxi / taxi");
  EXPECT_EQ(open_to({{{"highway", "pedestrian"}, {"access", "yes"}}}), " / ");
}

TEST(Profile, ItsNumbersSetThePrices) {
  const Network network = grid_network(3, 100, {{"00-10", "10-11"}});
  const auto edge = [&](const char* id) { return network.edge_ids().find(id).value(); };
  Profile profile = kCar;
  profile.right_angle_cost = 30;
  profile.forbidden_turn_cost = 1000;
  profile.habit_per_length = 2;
  const Costing costing(network, profile);
  EXPECT_NEAR(costing.turn_cost(edge("00-10"), edge("10-20")), 0, 0.01);
  EXPECT_NEAR(costing.turn_cost(edge("00-10"), edge("10-11")), 1030, 0.01);
  EXPECT_EQ(costing.turn_cost(edge("00-10"), edge("10-00")), profile.u_turn_cost);

  std::vector<float> by_length(network.turn_count()), by_habit(network.turn_count());
  costing.price_turns_from(edge("00-10"), std::vector<std::uint32_t>(network.turn_count()), by_length,
                           by_habit);
  const Index straight_on = network.find_turn(edge("00-10"), edge("10-20")).value();
  EXPECT_NEAR(by_length[straight_on], 1.01, 1e-4);
  EXPECT_NEAR(by_habit[straight_on], 0.01 + std::log(1.1) + 2, 1e-4);
}

}  // namespace
}  // namespace onward
