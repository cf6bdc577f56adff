#include "onward/routes/data/zones.h"

#include <cmath>
#include <numeric>

#include "onward/network/search.h"

namespace onward::routes {
namespace {

std::vector<Index> arrivals_of(const Trips& trips) {
  std::vector<Index> edges;
  for (std::size_t row = 0; row < trips.size(); ++row) {
    if (trips.has_destination(row)) edges.push_back(trips.edges[row].back());
  }
  return edges;
}

// Whether a zone's edge moves to its commonest destination.
enum class Seeds : std::uint8_t { kStay, kMove };

// An edge that no zone reaches, on an island with next to no trips, is left out.
Zoning grow(const Network& network, Zones seeded, Route destinations, Seeds seeds) {
  std::vector<std::uint32_t> arrivals(network.edge_count());
  for (const Index edge : destinations) ++arrivals[edge];
  Zoning zoning{std::move(seeded), std::vector<Index>(network.edge_count(), kNoEdge)};
  auto& [zones, zone_of] = zoning;
  EdgeSearch search(network);
  for (Index zone = 0; zone < zones.edges.size(); ++zone) {
    zone_of[zones.edges[zone]] = zone;
    search.offer(zones.edges[zone], 0);
  }
  std::size_t trips_left = destinations.size();
  for (Index edge = 0; (edge = search.settle_next()) != kNoEdge;) {
    Index& zone = zone_of[edge];
    if (zone == kNoEdge) zone = zone_of[search.parent(edge)];
    zones.trips[zone] += arrivals[edge];
    if (seeds == Seeds::kMove && arrivals[edge] > arrivals[zones.edges[zone]]) zones.edges[zone] = edge;
    // The rest of the map needs no zone.
    if ((trips_left -= arrivals[edge]) == 0) break;
    for (const Index next : network.successors()[edge])
      search.offer(next, search.cost(edge) + network.length(next), edge);
  }
  return zoning;
}

}  // namespace

ZoneFacts Zones::facts(const Features& features) const {
  ZoneFacts facts;
  const double total = std::accumulate(trips.begin(), trips.end(), 0.0);
  for (std::size_t zone = 0; zone < edges.size(); ++zone) {
    features.add_place(edges[zone], facts.places);
    facts.log_shares.push_back(std::log(trips[zone] / total));
  }
  return facts;
}

std::vector<Index> destinations_of(const Trips& trips) {
  std::vector<Index> destinations(trips.size(), kNoEdge);
  for (std::size_t row = trips.size(); row-- > 0;) {
    if (trips.has_destination(row)) destinations[row] = trips.edges[row].back();
    if (trips.continues(row)) destinations[row - 1] = destinations[row];
  }
  return destinations;
}

Zoning make_zones(const Network& network, const Trips& trips, std::size_t count, Random random) {
  if (count == 0) return {};
  std::vector<Index> destinations = arrivals_of(trips);
  random.shuffle(std::span(destinations));
  Zones zones;
  std::vector<bool> taken(network.edge_count());
  for (const Index edge : destinations) {
    if (!taken[edge] && zones.edges.size() < count) zones.edges.push_back(edge);
    taken[edge] = true;
  }
  zones.trips.resize(zones.edges.size());
  return grow(network, std::move(zones), destinations, Seeds::kMove);
}

Zoning extend_zones(const Network& network, Zones zones, const Trips& trips) {
  if (zones.edges.empty()) return {};
  return grow(network, std::move(zones), arrivals_of(trips), Seeds::kStay);
}

}  // namespace onward::routes
