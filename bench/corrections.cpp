// Counts the corrections that are made to a true map, from generated traces in which some drivers ignore
// one-way streets, closed roads and forbidden turns. There should be none.
//
//   bench_corrections MAP TRIPS SHARE_WHO_BREAK_RULES
#include <fmt/core.h>

#include <numeric>

#include "onward/base/random.h"
#include "onward/maps/open_network.h"
#include "onward/match/corrections/learn.h"
#include "onward/network/amendment.h"
#include "onward/network/search.h"

namespace {

using namespace onward;

constexpr std::size_t kVehicles = 400, kTripsFromOnePlace = 50;

Network without_rules(const Network& map) {
  std::vector<Index> closed(map.data().closed.size());
  std::ranges::iota(closed, 0);
  std::vector<Amendment> all = openings_of(map, closed);
  for (Index edge = 0; edge < map.edge_count(); ++edge) all.push_back(reversal_of(map, edge));
  for (const Turn turn : map.data().forbidden_turns)
    all.push_back({{Correction::Kind::kForbiddenTurn, kNoEdge, turn.from, turn.to}});
  return Network(amended(map, all));
}

// Drivers like large roads, and have tastes that the matcher knows nothing of.
void search_from(const Network& network, Index origin, EdgeSearch& search) {
  search.clear();
  search.offer(origin, 0);
  for (Index edge = 0; (edge = search.settle_next(8000)) != kNoEdge;) {
    for (const Index next : network.successors()[edge]) {
      const double taste = Random{next}.uniform(0.8, 1.2) * Random{origin, next}.uniform(0.8, 1.2);
      const double size = 1 + 0.1 * static_cast<int>(network.road_class(next));
      search.offer(next,
                   search.cost(edge) + network.length(next) * taste * size +
                       15 * std::abs(network.turn_angle(edge, next)),
                   edge);
    }
  }
}

using Drive = std::vector<LonLat>;  // A place a second.

Drive drive_to(const Network& network, const EdgeSearch& search, Index destination, Random& random) {
  std::vector<Index> route;
  for (Index edge = destination; edge != kNoEdge; edge = search.parent(edge)) route.push_back(edge);
  std::ranges::reverse(route);
  const EdgeIndex& index = network.derived<EdgeIndex>();
  Drive drive;
  double along = random.uniform(0, index.shape_length(route[0]));
  for (const Index edge : route) {
    const double speed = random.uniform(0.6, 1.3) * (22 - 2.5 * static_cast<int>(network.road_class(edge)));
    for (; along < index.shape_length(edge); along += speed) drive.push_back(index.place_at(edge, along));
    along -= index.shape_length(edge);
    if (random.below(15) == 0) drive.insert(drive.end(), random.below(40), network.end(edge));
  }
  return drive;
}

std::vector<Drive> make_drives(const Network& map, std::size_t count, double breaking) {
  const Network lawless = without_rules(map);
  EdgeSearch legal(map), illegal(lawless);
  Random random{1};
  std::vector<Drive> drives;
  while (drives.size() < count) {
    const Index origin = random.below(map.edge_count());
    search_from(map, origin, legal);
    search_from(lawless, origin, illegal);
    for (std::size_t i = 0; i < kTripsFromOnePlace; ++i) {
      // Half of the trips go to a few popular places.
      const Index destination =
          (i % 2 == 0 ? Random{random.below(60)}.bits() : random.bits()) % map.edge_count();
      if (legal.cost(destination) > 8000) continue;
      const bool breaks = random.uniform() < breaking;
      drives.push_back(drive_to(breaks ? lawless : map, breaks ? illegal : legal, destination, random));
    }
  }
  return drives;
}

// Errors drift from fix to fix, and one fix in a hundred is five times as far off.
std::vector<Fix> record(const Drive& drive, std::size_t interval, double noise, Random& random) {
  std::vector<Fix> fixes;
  const double kept = std::exp(-(interval / 10.0));
  Offset error;
  for (std::size_t second = 0; second < drive.size(); second += interval) {
    const double size = noise * std::sqrt(-2 * (1 - kept * kept) * std::log(1 - random.uniform()));
    const double angle = random.uniform(0, 2 * std::numbers::pi), wild = random.below(100) == 0 ? 5 : 1;
    error = {kept * error.x + size * std::cos(angle), kept * error.y + size * std::sin(angle)};
    const LonLat place = drive[second];
    fixes.push_back({{place.lon + wild * error.x / LocalPlane(place).metres_per_lon(),
                      place.lat + wild * error.y / kMetresPerDegree},
                     static_cast<double>(second)});
  }
  return fixes;
}

}  // namespace

int main(int count, char** arguments) {
  if (count != 4) return fmt::print(stderr, "usage: bench_corrections MAP TRIPS SHARE_WHO_BREAK_RULES\n"), 2;
  const auto map = std::make_shared<const Network>(open_network(arguments[1]).network);
  const std::vector<Drive> drives = make_drives(*map, std::stoul(arguments[2]), std::stod(arguments[3]));
  fmt::print("| Seconds | Noise, m | In pieces before | After | Corrections |\n|---|---|---|---|---|\n");
  for (const auto& [interval, noise] : {std::pair{5, 8}, {15, 8}, {15, 20}, {30, 8}, {60, 8}, {60, 20}}) {
    Random random{2};
    Traces traces;
    // The harder case: any vehicle may break a rule, and not always the same few.
    for (const Drive& drive : drives)
      traces.add("", record(drive, interval, noise, random), std::to_string(random.below(kVehicles)));
    TraceMatches matches = match_each(*map, traces);
    const std::size_t broken = matches.counts.broken_traces;
    const auto learned = learn_corrections(map, traces, matches);
    fmt::print("| {} | {} | {} | {} | {} |\n", interval, noise, broken, matches.counts.broken_traces,
               learned->corrections().size());
    std::fflush(stdout);
  }
}
