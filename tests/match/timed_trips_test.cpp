#include <gmock/gmock.h>

#include "onward/match/open_trips.h"
#include "onward/trips/split_trips.h"
#include "support/grid_network.h"
#include "support/scratch_folder.h"

namespace onward {
namespace {

using testing::ElementsAre;

class TimedTrips : public testing::Test {
 protected:
  TripInput read(const std::string& text) { return open_trips(network, {folder.write("trips.csv", text)}); }
  static std::vector<float> entries(const Trips& trips, std::size_t row) {
    return {trips.entry_times[row].begin(), trips.entry_times[row].end()};
  }

  const Network network = grid_network(6, 200);
  const ScratchFolder folder;
};

TEST_F(TimedTrips, ComeThroughAFileAndASplitAsTheyWereMatched) {
  std::string gps = "trip_id,vehicle_id,lon,lat,time\n";
  for (int trip = 0; trip < 5; ++trip) {
    for (int fix = 0; fix < 12; ++fix) {
      const LonLat place = metres(90 + 70 * fix, 200 * trip);
      gps += fmt::format("t{0},v{0},{1},{2},{3}\n", trip, place.lon, place.lat,
                         1'700'000'000 + 1000 * trip + (6 + trip) * fix);
    }
  }
  const Matches matches = match_traces(network, read_traces({folder.write("gps.csv", gps)}).traces);
  ASSERT_EQ(matches.trips.entry_times.offsets, matches.trips.edges.offsets);
  const auto expect_same = [&](const table::Sources& files) {
    const Trips trips = open_trips(network, files).trips;
    EXPECT_EQ(trips.entry_times, matches.trips.entry_times);
    EXPECT_EQ(trips.start_times, matches.trips.start_times);
    EXPECT_EQ(trips.vehicles, matches.trips.vehicles);
  };
  expect_same({folder.path("gps.csv")});
  for (const char* name : {"matched.csv", "matched.geojson"}) {
    write_trips(folder.path(name), network, matches.trips, matches.columns);
    expect_same({folder.path(name)});
    const std::string parts = folder.path(name) + "-split";
    split_trips({folder.path(name)}, {}, {}, parts);
    expect_same({parts + "/train.csv", parts + "/test.csv"});
  }
}

TEST_F(TimedTrips, EachPieceHasItsOwnStartAndTimes) {
  const Trips trips = read(
                          "trip_id,start_time,edges,entry_s\n"
                          "a,1000,00-10 10-20 10-20 gone 30-40 40-50,0 5.5 9 20 30 42.5\n")
                          .trips;
  EXPECT_THAT(trips.start_times, ElementsAre(1000, 1030));
  EXPECT_THAT(entries(trips, 0), ElementsAre(0, 5.5));
  EXPECT_THAT(entries(trips, 1), ElementsAre(0, 12.5));
  EXPECT_TRUE(trips.continues(1));
}

TEST_F(TimedTrips, TimesThatDoNotFitAreCountedAndCostNoTrip) {
  std::string text = "trip_id,edges,entry_s\n";
  for (const char* times : {"", "0", "0 1 2", "5 4", "-1 0", "0 soon", "1700000000 1700000009", "0 1 x"})
    text += fmt::format("t{},00-10 10-20,{}\n", text.size(), times);
  const TripInput input = read(text);
  EXPECT_EQ(input.trips.size(), 8);
  EXPECT_EQ(input.counts.bad_entry_times, 7);
  EXPECT_THAT(input.trips.entry_times.values, ElementsAre());
}

TEST(Trips, SelectKeepsEveryColumnAndKeepsTripsApart) {
  Trips trips;
  const std::vector<Index> route{3, 4};
  trips.add("1", route, 10, "van");
  trips.add("2", route, 20, "van");
  trips.add("1", std::vector<Index>{5, 6}, 30, "van", std::vector<float>{0, 7});
  trips.add("1", route, 40, "van");
  const Trips chosen = trips.select(std::vector<Index>{0, 2, 3});
  EXPECT_THAT(chosen.trip_numbers, ElementsAre(0, 1, 1));
  EXPECT_THAT(chosen.start_times, ElementsAre(10, 30, 40));
  EXPECT_EQ(chosen.edges, (Jagged<Index>{{3, 4}, {5, 6}, {3, 4}}));
  EXPECT_EQ(chosen.entry_times, (Jagged<float>{{}, {0, 7}, {}}));
  EXPECT_EQ(chosen.vehicle(2), "van");
}

}  // namespace
}  // namespace onward
