#pragma once

#include <vector>

#include "onward/base/random.h"
#include "onward/routes/model/rnn.h"
#include "onward/trips/trips.h"

namespace onward::routes {

// Clusters of destinations: small where many trips end, and large where few do. They need no geometry.
struct Zones {
  std::vector<Index> edges;  // The commonest destination in each.
  std::vector<std::uint32_t> trips;

  ZoneFacts facts(const Features& features) const;
};

struct Zoning {
  Zones zones;
  std::vector<Index> zone_of_edge;  // For those where a trip ends.
};

// For each row, the edge where its whole trip ended, or kNoEdge if that was off the map. A break is no
// destination.
std::vector<Index> destinations_of(const Trips& trips);

// At most `count` zones, grown along the roads from the destinations of random trips.
Zoning make_zones(const Network& network, const Trips& trips, std::size_t count, Random random);
// The zones of an earlier model, whose weights stand for them: their edges stay, and these trips are added.
Zoning extend_zones(const Network& network, Zones zones, const Trips& trips);

}  // namespace onward::routes
