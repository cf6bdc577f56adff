#pragma once

#include "onward/backend/device.h"
#include "onward/timing/time_network.h"

namespace onward::timing {

// All that trips have taught of travel time. Nothing in it depends on the version of the map.
struct Learned {
  // The network is small, and sums along a leg need more digits than bf16 has.
  explicit Learned(KnownTraits known, bool has_seen_under_way)
      : traits(std::move(known)),
        network(traits.vector_count(), backend_for({}, Work::kQueries)),
        knows_under_way(has_seen_under_way) {}

  KnownTraits traits;
  TimeNetwork network;
  bool knows_under_way;  // Durations alone do not show how much of a trip is spent at its ends.
};

}  // namespace onward::timing
