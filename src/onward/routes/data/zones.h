#pragma once

#include <vector>

#include "onward/base/random.h"
#include "onward/routes/model/rnn.h"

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

// At most `count` zones, grown along the roads from the destinations of random trips.
Zoning make_zones(const Network& network, const Jagged<Index>& trips, std::size_t count, Random random);

}  // namespace onward::routes
