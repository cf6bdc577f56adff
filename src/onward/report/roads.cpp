#include "onward/report/roads.h"

#include <nlohmann/json.hpp>

#include "onward/routes/queries/likelihood.h"

namespace onward::report {
namespace {

constexpr std::size_t kMostJunctions = 2000;

bool overlaps(std::span<const LonLat> line, Bounds bounds) {
  const auto [west, east] = std::ranges::minmax(line, {}, &LonLat::lon);
  const auto [south, north] = std::ranges::minmax(line, {}, &LonLat::lat);
  return east.lon >= bounds.south_west.lon && west.lon <= bounds.north_east.lon &&
         north.lat >= bounds.south_west.lat && south.lat <= bounds.north_east.lat;
}

// Sorts by falling weight, and cuts the list to size.
template <class Weight>
void keep_heaviest(std::vector<Index>& edges, std::size_t count, const Weight& weight) {
  std::ranges::stable_sort(edges, std::greater(), weight);
  edges.resize(std::min(edges.size(), count));
}

double to_a_decimetre(double degrees) { return std::round(degrees * 1e6) / 1e6; }

}  // namespace

Json describe_road(const routes::TurnCounts& turn_counts, Index edge) {
  const Network& network = turn_counts.network();
  Json road{
      {"id", network.edge_ids()[edge]}, {"trips", turn_counts.departures(edge)}, {"line", Json::array()}};
  if (!network.name(edge).empty()) road["name"] = network.name(edge);
  if (!network.has_geometry()) return road;
  for (const LonLat point : network.shape(edge))
    road["line"].push_back({to_a_decimetre(point.lon), to_a_decimetre(point.lat)});
  return road;
}

Json roads_within(const routes::TurnCounts& turn_counts, Bounds bounds) {
  const Network& network = turn_counts.network();
  std::vector<Index> edges;
  for (Index edge = 0; edge < network.edge_count(); ++edge) {
    if (overlaps(network.shape(edge), bounds)) edges.push_back(edge);
  }
  const bool complete = edges.size() <= kMostRoads;
  keep_heaviest(edges, kMostRoads, [&](Index edge) {
    return std::pair(turn_counts.departures(edge), -static_cast<int>(network.road_class(edge)));
  });
  Json roads = Json::array();
  for (const Index edge : edges) roads.push_back(describe_road(turn_counts, edge));
  return {{"roads", std::move(roads)}, {"complete", complete}};
}

Json error_map(const routes::Model& model, const Jagged<Index>& trips) {
  const Network& network = *model.network;
  const Jagged<routes::TurnScore> turn_scores = score_turns(model, trips);
  std::vector<std::size_t> turns(network.edge_count()), missed(network.edge_count());
  std::vector<Index> edges;
  for (std::size_t row = 0; row < trips.size(); ++row) {
    for (std::size_t step = 0; step < turn_scores[row].size(); ++step) {
      const Index edge = trips[row][step];
      ++turns[edge];
      if (!turn_scores[row][step].expected && missed[edge]++ == 0) edges.push_back(edge);
    }
  }
  keep_heaviest(edges, kMostJunctions, [&](Index edge) { return missed[edge]; });
  Json junctions = Json::array();
  for (const Index edge : edges)
    junctions.emplace_back(describe_road(model.turn_counts, edge))
        .update({{"turns", turns[edge]}, {"missed", missed[edge]}});
  return {{"roads", network.has_geometry() ? roads_within(model.turn_counts, {})["roads"] : Json::array()},
          {"junctions", std::move(junctions)}};
}

}  // namespace onward::report
