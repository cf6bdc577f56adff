#include <gmock/gmock.h>

#include "onward/base/random.h"
#include "onward/match/matcher.h"
#include "onward/match/open_trips.h"
#include "onward/trips/gps/cut_log.h"
#include "support/grid_network.h"
#include "support/refusal.h"
#include "support/scratch_folder.h"

namespace onward {
namespace {

using testing::ElementsAre;

// A drive at 10 metres a second, with a noisy fix each second. Places are in metres east and north.
class Drive {
 public:
  Drive(double east, double north, std::uint64_t seed = 1) : at_{east, north}, random_{seed} {
    record(kNoise);
  }

  Drive& to(double east, double north) {
    const Offset from = at_, way = Offset{east, north} - from;
    const int steps = static_cast<int>(std::ceil(way.length() / 10));
    for (int step = 1; step <= steps; ++step) {
      at_ = {from.x + way.x * step / steps, from.y + way.y * step / steps};
      record(kNoise);
    }
    return *this;
  }

  Drive& wait(int seconds, double noise = kNoise) {
    for (int second = 0; second < seconds; ++second) record(noise);
    return *this;
  }

  std::vector<Fix> every(std::size_t seconds) const {
    std::vector<Fix> some;
    for (std::size_t i = 0; i + 1 < fixes.size(); i += seconds) some.push_back(fixes[i]);
    some.push_back(fixes.back());
    return some;
  }

  std::vector<Fix> fixes;

 private:
  static constexpr double kNoise = 4;  // The standard deviation along each axis.

  void record(double noise) {
    const double size = noise * std::sqrt(-2 * std::log(1 - random_.uniform()));
    const double angle = random_.uniform(0, 2 * std::numbers::pi);
    fixes.push_back({metres(at_.x + size * std::cos(angle), at_.y + size * std::sin(angle)),
                     static_cast<double>(fixes.size())});
  }

  Offset at_;
  Random random_;
};

class Matching : public testing::Test {
 protected:
  std::vector<std::string> pieces(std::span<const Fix> fixes) {
    last = matcher.match(fixes);
    std::vector<std::string> routes;
    std::size_t counted = last.spikes + last.off_road + last.stray;
    for (const Piece& piece : last.pieces) {
      routes.push_back(ids_of(network, piece.edges));
      counted += piece.fixes;
    }
    EXPECT_EQ(counted, fixes.size());
    return routes;
  }

  Network network = grid_network(8, 200, {{"23-33", "33-34"}});
  Matcher matcher{network};
  TraceMatch last;
};

TEST_F(Matching, FollowsADriveAtAnyRate) {
  const Drive drive = Drive(100, 0).to(800, 0).to(800, 500);
  for (const std::size_t seconds : {1, 5, 15, 30, 60}) {
    EXPECT_THAT(pieces(drive.every(seconds)), ElementsAre("00-10 10-20 20-30 30-40 40-41 41-42 42-43"))
        << seconds;
    EXPECT_GT(last.pieces.at(0).confidence, 0.8);
  }
}

TEST_F(Matching, InventsNoTurnsWhileParkedOrAtARedLight) {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    const Drive drive = Drive(100, 200, seed)
                            .wait(120, 8)
                            .to(390, 200)
                            .wait(40, 8)
                            .to(600, 200)
                            .wait(900, 15)
                            .to(900, 200)
                            .wait(200, 10);
    for (const std::size_t seconds : {1, 15}) {
      EXPECT_THAT(pieces(drive.every(seconds)), ElementsAre("01-11 11-21 21-31 31-41 41-51"))
          << seed << " " << seconds;
    }
  }
  EXPECT_THAT(pieces(Drive(100, 200).wait(300).fixes), ElementsAre());
  EXPECT_THAT(pieces({}), ElementsAre());
}

TEST_F(Matching, KeepsUTurnsAndRoundTrips) {
  const Drive u_turn = Drive(100, 0).to(520, 0).to(100, 0);
  const Drive round_trip = Drive(100, 0).to(400, 0).to(400, 200).to(0, 200).to(0, 0).to(100, 0);
  for (const std::size_t seconds : {1, 10}) {
    EXPECT_THAT(pieces(u_turn.every(seconds)), ElementsAre("00-10 10-20 20-30 30-20 20-10 10-00"));
    EXPECT_THAT(pieces(round_trip.every(seconds)), ElementsAre("00-10 10-20 20-21 21-11 11-01 01-00 00-10"));
  }
}

TEST_F(Matching, TellsWhenEachEdgeWasEnteredAndLeavesAStopOnItsEdge) {
  const Drive drive = Drive(100, 0).to(500, 0).wait(120).to(900, 0);
  for (const std::size_t seconds : {1, 5, 20}) {
    pieces(drive.every(seconds));
    EXPECT_THAT(last.pieces.at(0).entry_times,
                testing::Pointwise(testing::FloatNear(2.5), std::vector<float>{0, 10, 30, 170, 190}))
        << seconds;
  }
  std::vector<Fix> untimed = drive.every(5);
  for (Fix& fix : std::span(untimed).subspan(1)) fix.time = kNoTime;
  pieces(untimed);
  EXPECT_THAT(last.pieces.at(0).entry_times, ElementsAre());
}

TEST_F(Matching, BridgesATunnel) {
  Drive drive = Drive(100, 0).to(1300, 0);
  drive.fixes.erase(drive.fixes.begin() + 15, drive.fixes.begin() + 105);
  EXPECT_THAT(pieces(drive.fixes), ElementsAre("00-10 10-20 20-30 30-40 40-50 50-60 60-70"));
}

TEST_F(Matching, KeepsThePiecesOfATraceThatLeavesTheMap) {
  const Drive drive = Drive(200, 300).to(200, -600).to(800, -600).to(800, 300);
  for (const std::size_t seconds : {1, 15}) {
    EXPECT_THAT(pieces(drive.every(seconds)), ElementsAre("12-11 11-10", "40-41 41-42"));
    EXPECT_GT(last.off_road, 160 / seconds);
  }
}

TEST_F(Matching, PassesOverWildFixes) {
  std::vector<Fix> fixes = Drive(100, 0).to(900, 0).fixes;
  fixes[20].place = metres(300, 800);
  fixes[50].place = metres(500, 100);
  EXPECT_THAT(pieces(fixes), ElementsAre("00-10 10-20 20-30 30-40 40-50"));
  EXPECT_EQ(last.spikes, 1);
  EXPECT_EQ(last.off_road, 1);
}

TEST_F(Matching, InventsNoExcursionFromOneFixUpASideStreet) {
  for (const std::size_t seconds : {10, 30, 60}) {
    for (const double north : {15, 25, 40, 55, 80}) {
      std::vector<Fix> fixes = Drive(0, 200).to(1400, 200).every(seconds);
      fixes[60 / seconds].place = metres(600, 200 + north);
      EXPECT_THAT(pieces(fixes), ElementsAre(testing::HasSubstr("11-21 21-31 31-41 41-51")))
          << seconds << " " << north;
    }
  }
}

TEST_F(Matching, PassesOverFixesThatATrackerSentAgain) {
  std::vector<Fix> fixes = Drive(100, 0).to(600, 0).to(600, 700).every(10);
  const std::vector again(fixes.begin() + 4, fixes.begin() + 7);
  fixes.insert(fixes.begin() + 7, again.begin(), again.end());
  for (std::size_t i = 0; i < fixes.size(); ++i) fixes[i].time = 10.0 * i;
  EXPECT_THAT(pieces(fixes), ElementsAre("00-10 10-20 20-30 30-31 31-32 32-33 33-34"));
  EXPECT_EQ(last.spikes, 3);
}

TEST_F(Matching, PlacesEachFixOnItsPieceInTheOrderOfDriving) {
  const Drive drive = Drive(100, 0).to(400, 0).to(400, 300);
  pieces(drive.fixes);
  const Piece& piece = last.pieces.at(0);
  EXPECT_NEAR(piece.from_offset, 100, 12);
  EXPECT_NEAR(piece.to_offset, 100, 12);
  EXPECT_EQ(piece.end_time, 60);
  EXPECT_FLOAT_EQ(last.explained, 1);
  double before = 0;
  for (std::size_t i = 0; i < drive.fixes.size(); ++i) {
    const FixMatch& fix = last.fixes[i];
    const double along = 200.0 * fix.step + fix.offset;
    EXPECT_EQ(piece.edges.at(fix.step), fix.edge);
    EXPECT_NEAR(along, 100 + 10.0 * i, 15) << i;
    EXPECT_GE(along, before - 0.01) << i;
    before = along;
    EXPECT_NEAR(distance(place_on(network, fix.edge, fix.offset), drive.fixes[i].place), fix.distance, 0.1)
        << i;
  }
}

TEST_F(Matching, MarksATraceThatLeavesTheMapAsCutShort) {
  pieces(Drive(200, 500).to(200, -1500).every(10));
  EXPECT_TRUE(last.cut_short && !last.starts_late);
  EXPECT_NEAR(last.explained, 0.25, 0.03);
  EXPECT_EQ(last.fixes.back().fate, FixMatch::Fate::kOffRoad);
}

TEST(Carriageways, TheOneThatRunsTheVehiclesWayIsChosen) {
  NetworkBuilder builder;
  builder.add_edge({"east", "a", "b", std::vector{metres(0, 0), metres(2000, 0)}});
  builder.add_edge({"west", "c", "d", std::vector{metres(2000, 25), metres(0, 25)}});
  const Network network = std::move(builder).build();
  for (const std::size_t seconds : {1, 5, 30}) {
    const TraceMatch match = Matcher(network).match(Drive(200, 25).to(1700, 25).every(seconds));
    EXPECT_EQ(ids_of(network, match.pieces.at(0).edges), "east") << seconds;
  }
}

TEST_F(Matching, AllowsAForbiddenTurnThatWasDriven) {
  EXPECT_THAT(pieces(Drive(300, 600).to(600, 600).to(600, 900).every(5)),
              ElementsAre("13-23 23-33 33-34 34-35"));
}

TEST_F(Matching, IsLessConfidentOfATraceBesideTheRoad) {
  EXPECT_THAT(pieces(Drive(100, 35).to(900, 35).every(20)), ElementsAre("00-10 10-20 20-30 30-40 40-50"));
  EXPECT_LT(last.pieces.at(0).confidence, 0.4);
}

TEST_F(Matching, OpensGpsAndMatchedTripsAlikeAsLegalTrips) {
  const ScratchFolder folder;
  std::string gps = "trip_id,lon,lat,time\n";
  for (const Fix& fix : Drive(300, 600).to(600, 600).to(600, 900).every(5)) {
    gps += fmt::format("raw,{},{},{}\n", fix.place.lon, fix.place.lat, fix.time + 1000);
  }
  const TripInput input = open_trips(
      network, {folder.write("gps.csv", gps), folder.write("trips.csv", "trip_id,edges\na,00-10 10-20\n")});
  ASSERT_EQ(input.trips.size(), 3);
  EXPECT_EQ(input.trips.id(0), "a");
  EXPECT_EQ(ids_of(network, input.trips.edges[2]), "33-34 34-35");
  EXPECT_EQ(input.trips.start_times[1], 1000);
  EXPECT_EQ(input.counts.forbidden_turns, 1);

  const auto open = [&](const char* text) {
    return [&, text] { open_trips(network, {folder.write("bad.csv", text)}); };
  };
  EXPECT_THAT(open("trip_id,roads\na,00-10 10-20\n"), Refuses("--edges"));
  EXPECT_THAT(open("trip_id,edges\na,1 2\n"), Refuses("line 2: edge \"1\" is not in the network"));
}

TEST(CutLog, CutsAtLongStopsAndGapsOnly) {
  Drive log = Drive(0, 0).wait(700).to(1000, 0).wait(200).to(2000, 0).wait(900).to(2000, 1000).to(3000, 1000);
  log.fixes[1500].place = metres(9000, 0);
  for (Fix& fix : std::span(log.fixes).last(100)) fix.time += 3600;
  const auto trips = cut_log(log.fixes, 600);
  ASSERT_EQ(trips.size(), 3);
  EXPECT_LT(distance(trips[0].front().place, metres(0, 0)), 30);
  EXPECT_LT(distance(trips[0].back().place, metres(2000, 0)), 30);
  EXPECT_NEAR(trips[1].size(), 100, 3);
  EXPECT_EQ(trips[2].size(), 100);
}

}  // namespace
}  // namespace onward
