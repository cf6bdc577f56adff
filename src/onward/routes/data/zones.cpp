#include "onward/routes/data/zones.h"

#include <cmath>
#include <numeric>

#include "onward/network/search.h"

namespace onward::routes {

ZoneFacts Zones::facts(const Features& features) const {
  ZoneFacts facts;
  const double total = std::accumulate(trips.begin(), trips.end(), 0.0);
  for (std::size_t zone = 0; zone < edges.size(); ++zone) {
    features.add_place(edges[zone], facts.places);
    facts.log_shares.push_back(std::log(trips[zone] / total));
  }
  return facts;
}

Zoning make_zones(const Network& network, const Jagged<Index>& trips, std::size_t count, Random random) {
  if (count == 0) return {};
  std::vector<Index> destinations;
  std::vector<std::uint32_t> arrivals(network.edge_count());
  for (std::size_t row = 0; row < trips.size(); ++row)
    ++arrivals[destinations.emplace_back(trips[row].back())];
  random.shuffle(std::span(destinations));

  // An edge that no zone reaches, on an island with next to no trips, is left out.
  Zoning zoning{{}, std::vector<Index>(network.edge_count(), kNoEdge)};
  auto& [zones, zone_of] = zoning;
  EdgeSearch search(network);
  for (const Index edge : destinations) {
    if (zone_of[edge] != kNoEdge || zones.edges.size() == count) continue;
    zone_of[edge] = zones.edges.size();
    zones.edges.push_back(edge);
    search.offer(edge, 0);
  }
  zones.trips.resize(zones.edges.size());
  std::size_t trips_left = trips.size();
  for (Index edge = 0; (edge = search.settle_next()) != kNoEdge;) {
    Index& zone = zone_of[edge];
    if (zone == kNoEdge) zone = zone_of[search.parent(edge)];
    zones.trips[zone] += arrivals[edge];
    if (arrivals[edge] > arrivals[zones.edges[zone]]) zones.edges[zone] = edge;
    // The rest of the map needs no zone.
    if ((trips_left -= arrivals[edge]) == 0) break;
    for (const Index next : network.successors()[edge])
      search.offer(next, search.cost(edge) + network.length(next), edge);
  }
  return zoning;
}

}  // namespace onward::routes
