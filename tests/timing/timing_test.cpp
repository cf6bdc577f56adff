#include <gtest/gtest.h>

#include <numeric>

#include "onward/store/model_file.h"
#include "onward/timing/fit.h"
#include "onward/timing/nominal.h"
#include "support/grid_network.h"
#include "support/scratch_folder.h"

namespace onward::timing {
namespace {

constexpr double kMonday = 1'704'067'200, kHour = 3600;

std::shared_ptr<const Network> streets(int size) {
  return std::make_shared<const Network>(grid_network(size));
}

std::vector<Index> named(const Network& network, std::initializer_list<const char*> ids) {
  std::vector<Index> edges;
  for (const char* id : ids) edges.push_back(network.edge_ids().find(id).value());
  return edges;
}

// An edge takes 10 s, but 21-22 takes 60. All take twice as long from 7 to 10 in the morning.
Trips timed_walks(const Network& network, std::size_t count, std::uint64_t seed) {
  Random random{seed};
  Trips trips;
  while (trips.size() < count) {
    const double hour = random.uniform(0, 24);
    std::vector edges{static_cast<Index>(random.below(network.edge_count()))};
    float seconds = 0;
    for (std::size_t left = 4 + random.below(8); left > 0; --left) {
      seconds += network.edge_ids()[edges.back()] == "21-22" ? 60 : 10;
      const auto next = network.successors()[edges.back()];
      edges.push_back(next[random.below(next.size())]);
    }
    seconds *= (hour >= 7 && hour < 10 ? 2 : 1) * std::exp(random.uniform(-0.2, 0.2));
    trips.add(std::to_string(trips.size()), edges, kMonday + hour * kHour, "", {}, {0, 0, seconds});
  }
  return trips;
}

const TravelTimes& walking_times() {
  static const TravelTimes times = [] {
    const auto network = streets(5);
    const Trips trips = timed_walks(*network, 3000, 1);
    Monitor quiet;
    return fit(network, drives_of(trips), {}, quiet).times;
  }();
  return times;
}

TEST(TravelTime, WithNothingLearnedItFollowsTheMapAndTheOffsets) {
  const auto network = streets(3);
  const std::vector edges = named(*network, {"00-10", "10-20"});
  const TravelTimes times(network);
  EXPECT_FALSE(times.learned());
  EXPECT_NEAR(times.of({edges, 50, 25}, Basis::kPlan).median, 0.75 * nominal_seconds(*network, edges[0]),
              0.01);
  EXPECT_NEAR(metres_of(*network, {std::span(edges).first(1), 20, 50}), 30, 0.01);
  EXPECT_TRUE(std::isnan(times.of(Leg{}, Basis::kPlan).median));
}

TEST(TravelTime, DurationsAloneShowWhichRoadAndWhichHourAreSlow) {
  const auto network = streets(5);
  const std::vector edges = named(*network, {"10-20", "20-21", "21-22", "22-23", "23-24", "24-34"});
  Leg leg{edges, 0, 0, kMonday + 14 * kHour};
  const Duration afternoon = walking_times().of(leg, Basis::kPath);
  EXPECT_NEAR(afternoon.median, 100, 15);
  const std::vector<float> seconds = walking_times().edge_seconds(leg, Basis::kPath);
  EXPECT_NEAR(std::accumulate(seconds.begin(), seconds.end(), 0.0), afternoon.median, 0.01);
  EXPECT_GT(seconds[2], 2.5 * seconds[3]);
  leg.depart = kMonday + 8.5 * kHour;
  EXPECT_NEAR(walking_times().of(leg, Basis::kPath).median / afternoon.median, 2, 0.25);
}

TEST(TravelTime, TheQuantilesHoldForNewTrips) {
  const Trips trips = timed_walks(*streets(5), 2000, 2);
  double inside = 0, sooner = 0;
  for (const Drive& drive : drives_of(trips)) {
    const Duration duration = walking_times().of(drive.leg, Basis::kPath);
    inside += drive.seconds >= duration.p10 && drive.seconds <= duration.p90 ? 1 : 0;
    sooner += drive.seconds < duration.median ? 1 : 0;
  }
  EXPECT_NEAR(inside / trips.size(), 0.8, 0.05);
  EXPECT_NEAR(sooner / trips.size(), 0.5, 0.06);
}

TEST(TravelTime, PlansOnTheGivenMapShareACalibrationUntilTheyHaveTheirOwn) {
  const Trips trips = timed_walks(*streets(5), 300, 3);
  std::vector<Leg> legs;
  for (const Drive& drive : drives_of(trips)) legs.push_back(drive.leg);
  TravelTimes times = walking_times();
  const float on_path = times.of(legs[0], Basis::kPath).median;
  const auto slow_down = [&](Basis basis, float factor) {
    std::vector<float> seconds;
    for (const Duration duration : times.of(legs, Basis::kPath)) seconds.push_back(factor * duration.median);
    times.calibrate(basis, legs, seconds);
  };
  const auto slowness = [&](Basis basis) { return times.of(legs[0], basis).median / on_path; };
  slow_down(Basis::kPlan, 2);
  EXPECT_NEAR(slowness(Basis::kPlanOnGivenMap), 2, 0.05);
  slow_down(Basis::kPlanOnGivenMap, 3);
  EXPECT_NEAR(slowness(Basis::kPlanOnGivenMap), 3, 0.05);
  legs.resize(50);  // Too few to replace it.
  slow_down(Basis::kPlan, 4);
  EXPECT_NEAR(slowness(Basis::kPlan), 2, 0.05);
}

TEST(TravelTime, ItCarriesOverToALargerMapAndThroughAFile) {
  const auto larger = streets(7);
  Trips few;
  const std::vector fresh = named(*larger, {"55-56", "56-66", "66-65", "65-64", "64-63", "63-62"});
  while (few.size() < 40)
    few.add(std::to_string(few.size()), fresh, kMonday + 14 * kHour, "", {}, {0, 0, 50});
  Monitor quiet;
  const TravelTimes times = fit(larger, drives_of(few), {.previous = &walking_times()}, quiet).times;
  const std::vector edges = named(*larger, {"10-20", "20-21", "21-22", "22-23", "23-24", "24-34"});
  const Leg leg{edges, 0, 0, kMonday + 14 * kHour};
  EXPECT_NEAR(times.of(leg, Basis::kPath).median, 100, 20);

  const ScratchFolder folder;
  ModelWriter writer("routes");
  times.add_to(writer);
  writer.write(folder.path("times"));
  ModelReader reader(folder.path("times"));
  EXPECT_EQ(TravelTimes::read(reader, larger).of(leg, Basis::kPath).p90, times.of(leg, Basis::kPath).p90);
}

TEST(TimeZone, FollowsSummerTimeAndRefusesPaths) {
  const table::TimeZone lisbon("Europe/Lisbon");
  EXPECT_EQ(lisbon.parse("2024-07-01T09:30"), lisbon.parse("2024-07-01T08:30Z"));
  EXPECT_EQ(lisbon.parse("2024-01-01"), kMonday);
  EXPECT_EQ(lisbon.format(lisbon.parse("2024-07-07T23:30Z")), "2024-07-08T00:30:00+01:00");
  EXPECT_EQ(lisbon.local(lisbon.parse("2024-07-07T23:30Z")).weekday, 0);
  EXPECT_THROW(lisbon.parse("8"), InputError);
  EXPECT_THROW(table::TimeZone("/usr/share/zoneinfo/UTC"), InputError);
}

}  // namespace
}  // namespace onward::timing
