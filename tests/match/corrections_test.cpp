#include <gmock/gmock.h>

#include "onward/match/corrections/learn.h"
#include "onward/network/amendment.h"
#include "onward/network/edge_map.h"
#include "support/grid_network.h"

namespace onward {
namespace {

using Kind = Correction::Kind;
using testing::ElementsAre;
using testing::IsEmpty;

// Two towns of 250 m blocks, west and east of a river. It runs between the nodes "2y" and "3y".
class TwoTowns {
 public:
  TwoTowns() {
    for (int east = 0; east < 6; ++east) {
      for (int north = 0; north < 5; ++north) {
        builder_.place_node(node(east, north), metres(250 * east, 250 * north));
        if (east > 0 && (east != 3 || north == 4)) two_way(node(east - 1, north), node(east, north));
        if (north > 0) two_way(node(east, north - 1), node(east, north));
      }
    }
  }

  TwoTowns& place(const std::string& name, double east, double north) {
    builder_.place_node(name, metres(east, north));
    return *this;
  }
  TwoTowns& one_way(const std::string& a, const std::string& b) {
    builder_.add_edge({a + "-" + b, a, b});
    return *this;
  }
  TwoTowns& two_way(const std::string& a, const std::string& b) { return one_way(a, b).one_way(b, a); }
  TwoTowns& closed(const std::string& a, const std::string& b, std::span<const LonLat> shape = {}) {
    builder_.add_closed({"", a, b, shape});
    return *this;
  }
  TwoTowns& forbid(const char* from, const char* to) {
    builder_.forbid({*builder_.find_edge(from), *builder_.find_edge(to)});
    return *this;
  }
  std::shared_ptr<const Network> build() {
    return std::make_shared<const Network>(std::move(builder_).build());
  }

 private:
  static std::string node(int east, int north) { return std::to_string(east) + std::to_string(north); }

  NetworkBuilder builder_;
};

using Course = std::vector<Offset>;
const Course kAcross{{100, 0}, {1150, 0}};
const Course kRoundByTheBridge{{100, 0}, {500, 0}, {500, 1000}, {750, 1000}, {750, 0}, {1150, 0}};

class Corrections : public testing::Test {
 protected:
  // At 10 metres a second, with a noisy fix every 8 seconds.
  void drive(const Course& course, int trips, int vehicles) {
    for (int trip = 0; trip < trips; ++trip) {
      std::vector<Fix> fixes;
      double along = random.uniform(0, 80);
      for (std::size_t i = 1; i < course.size(); ++i) {
        const Offset from = course[i - 1], way = course[i] - from;
        for (; along < way.length(); along += 80) {
          const double share = along / way.length();
          fixes.push_back({metres(from.x + share * way.x + random.uniform(-8, 8),
                                  from.y + share * way.y + random.uniform(-8, 8)),
                           8.0 * fixes.size()});
        }
        along -= way.length();
      }
      traces.add(std::to_string(traces.size()), fixes, vehicles == 0 ? "" : std::to_string(trip % vehicles));
    }
  }

  std::vector<Kind> learn(const std::shared_ptr<const Network>& map) {
    matches = match_each(*map, traces);
    network = learn_corrections(map, traces, matches);
    EXPECT_EQ(network->fingerprint(), map->fingerprint());
    std::vector<Kind> kinds;
    for (const Correction& correction : network->corrections()) kinds.push_back(correction.kind);
    return kinds;
  }

  Random random{1};
  Traces traces;
  TraceMatches matches;
  std::shared_ptr<const Network> network;
};

TEST_F(Corrections, ReverseAOneWayStreetThatTheFleetDrivesBackward) {
  drive(kAcross, 20, 10);
  ASSERT_THAT(learn(TwoTowns().one_way("30", "20").build()), ElementsAre(Kind::kReversedOneWay));
  const Correction reversal = network->corrections()[0];
  EXPECT_EQ(network->edge_ids()[reversal.from], "30-20");
  EXPECT_EQ(std::pair(reversal.trips, reversal.vehicles), std::pair(20U, 10U));
  EXPECT_TRUE(
      network->is_corrected_turn(*network->find_turn(*network->edge_ids().find("10-20"), reversal.edge)));
  EXPECT_EQ(matches.counts.broken_traces, 0);
  EXPECT_THAT(network->data().trouble_spots, IsEmpty());
}

TEST_F(Corrections, OpenAClosedRoadInTheDirectionThatIsDriven) {
  drive(kAcross, 20, 0);
  ASSERT_THAT(learn(TwoTowns().closed("30", "20").build()), ElementsAre(Kind::kClosedRoad));
  EXPECT_EQ(network->start(network->corrections()[0].edge), metres(500, 0));
}

TEST_F(Corrections, JoinAClosedRoadToTheMiddleOfEdges) {
  drive({{100, 0}, {500, 0}, {500, 120}, {750, 120}, {750, 250}, {1150, 250}}, 20, 10);
  ASSERT_THAT(learn(TwoTowns().closed("a", "b", std::vector{metres(500, 120), metres(750, 120)}).build()),
              ElementsAre(Kind::kClosedRoad));
  EXPECT_NEAR(network->length(network->corrections()[0].edge), 500, 1);
  EXPECT_EQ(matches.counts.broken_traces, 0);
}

TEST_F(Corrections, AddALinkThatTheMapLacks) {
  drive(kAcross, 20, 10);
  ASSERT_THAT(learn(TwoTowns().build()), ElementsAre(Kind::kMissingLink));
  const Index link = network->corrections()[0].edge;
  EXPECT_EQ(std::pair(network->start(link), network->end(link)), std::pair(metres(500, 0), metres(750, 0)));
  EXPECT_EQ(matches.counts.broken_traces, 0);
}

TEST_F(Corrections, OpenATurnThatAllTake) {
  drive({{100, 250}, {500, 250}, {500, 900}}, 20, 10);
  const auto map = TwoTowns().forbid("11-21", "21-22").build();
  ASSERT_THAT(learn(map), ElementsAre(Kind::kForbiddenTurn));
  const Correction turn = network->corrections()[0];
  EXPECT_TRUE(network->is_corrected_turn(network->find_turn(turn.from, turn.to).value()));
  EXPECT_EQ(Network(amended(*network, {})).data().forbidden_turns, map->data().forbidden_turns);
}

TEST_F(Corrections, OpenNoTurnThatDriversGetRoundByTurningBackJustAfterIt) {
  drive({{100, 250}, {530, 250}, {500, 250}, {500, 900}}, 40, 10);
  EXPECT_THAT(
      learn(TwoTowns().place("yard", 530, 250).two_way("21", "yard").forbid("11-21", "21-22").build()),
      IsEmpty());
}

TEST_F(Corrections, AreNotKeptForAStreetThatLosesItsWayIn) {
  // Only the outer parts of this street have others passing by, who speak against them.
  const auto map = TwoTowns()
                       .place("a", 580, 0)
                       .place("b", 670, 0)
                       .closed("20", "a")
                       .closed("a", "b")
                       .closed("b", "30")
                       .build();
  drive(kAcross, 12, 12);
  drive({{100, 0}, {500, 0}, {500, 400}}, 600, 50);
  EXPECT_THAT(learn(map), IsEmpty());
}

TEST_F(Corrections, AreNotMadeForAFewTripsOrOneDriversHabit) {
  const auto map = TwoTowns().one_way("30", "20").build();
  drive(kAcross, 6, 6);
  EXPECT_THAT(learn(map), IsEmpty());
  ASSERT_EQ(network->data().trouble_spots.size(), 1);
  EXPECT_EQ(network->data().trouble_spots[0].trips, 6);

  traces = {};
  drive(kAcross, 100, 1);
  drive(kAcross, 4, 4);
  EXPECT_THAT(learn(map), IsEmpty());

  // Nor if that driver's log names no vehicle.
  traces = {};
  drive(kAcross, 30, 0);
  std::ranges::fill(traces.sources, 0);
  EXPECT_THAT(learn(map), IsEmpty());
}

TEST_F(Corrections, AreNotMadeWhereMostKeepToTheMap) {
  drive(kAcross, 20, 20);
  drive(kRoundByTheBridge, 300, 20);
  for (const auto& map : {TwoTowns().one_way("30", "20").build(), TwoTowns().closed("30", "20").build()}) {
    EXPECT_THAT(learn(map), IsEmpty());
    EXPECT_EQ(matches.counts.broken_traces, 20);
  }
}

TEST_F(Corrections, AreNotMadeToATrueMapWhoseRulesOneTripInFiftyBreaks) {
  const auto map = TwoTowns().one_way("30", "20").closed("21", "31").forbid("11-21", "21-22").build();
  const std::array<std::pair<Course, Course>, 3> lawful_and_not{
      {{kRoundByTheBridge, kAcross},
       {{{100, 250}, {250, 250}, {250, 1000}, {750, 1000}, {750, 250}, {1150, 250}},
        {{100, 250}, {1150, 250}}},
       {{{100, 250}, {250, 250}, {250, 500}, {500, 500}, {500, 900}}, {{100, 250}, {500, 250}, {500, 900}}}}};
  // Each rule is broken often enough to be suspected, and by many vehicles.
  for (const auto& [lawful, unlawful] : lawful_and_not) {
    drive(lawful, 588, 50);
    drive(unlawful, 12, 12);
  }
  EXPECT_THAT(learn(map), IsEmpty());
}

TEST_F(Corrections, LapseOnlyWhenTheirWayChanges) {
  drive(kAcross, 20, 10);
  const auto kept_on = [&](TwoTowns& towns) {
    return with_corrections_of(*network, *towns.build()).corrections.size();
  };
  learn(TwoTowns().one_way("30", "20").build());
  EXPECT_EQ(kept_on(TwoTowns().two_way("22", "32").one_way("30", "20")), 1);
  EXPECT_EQ(kept_on(TwoTowns().two_way("30", "20")), 0);
  EXPECT_EQ(kept_on(TwoTowns().closed("30", "20")), 0);
  learn(TwoTowns().build());
  EXPECT_EQ(kept_on(TwoTowns().two_way("22", "32")), 1);
  EXPECT_EQ(kept_on(TwoTowns().two_way("20", "30")), 0);
}

TEST(EdgeMap, FindsRoadsThatWereCutOrNumberedAfresh) {
  const auto road = [](std::vector<double> cuts, int first_id) {
    NetworkBuilder builder;
    for (std::size_t i = 0; i < cuts.size(); ++i) builder.place_node(std::to_string(i), metres(cuts[i], 0));
    for (std::size_t i = 1; i < cuts.size(); ++i) {
      builder.add_edge({std::to_string(first_id++), std::to_string(i - 1), std::to_string(i)});
      builder.add_edge({std::to_string(first_id++), std::to_string(i), std::to_string(i - 1)});
    }
    return std::move(builder).build();
  };
  const Network old = road({0, 100, 200, 300}, 0), now = road({0, 100, 140, 200}, 1);
  const EdgeMap edges(old, now);
  EXPECT_THAT(edges.heirs(0), ElementsAre(0));
  EXPECT_THAT(edges.heirs(2), ElementsAre(2, 4));
  EXPECT_THAT(edges.heirs(3), ElementsAre(5, 3));
  EXPECT_THAT(edges.heirs(4), IsEmpty());
  EXPECT_EQ(edges.origin(5), 3);
}

}  // namespace
}  // namespace onward
