#pragma once

#include <cstdint>
#include <vector>

#include "onward/table/time_zone.h"
#include "onward/timing/leg.h"

namespace onward::timing {

// Something that legs have in common, and that may make them slow: an edge, a turn, a square of the city, an
// hour. It is a hash of ids and coordinates, and so means the same on another version of the map.
using Trait = std::uint64_t;

// Each of these appends to the list. A step is an edge, with the turn onto the next or kNoEdge.
void add_step_traits(const Network& network, Turn step, std::vector<Trait>& traits);
// The places of the two functions' first traits, whose counts tell a busy road from a quiet one.
constexpr std::size_t kEdgeTrait = 0, kTurnTrait = 1;
void add_end_traits(const Network& network, const Leg& leg, std::vector<Trait>& traits);
void add_clock_traits(table::LocalTime time, std::vector<Trait>& traits);

// The traits that trips have shown, the commonest first.
class KnownTraits {
 public:
  // A trait that fewer trips have shown gets no vector.
  static constexpr std::uint32_t kLeastTrips = 4;

  struct Entry {
    Trait trait = 0;
    std::uint32_t trips = 0;
    Index row = 0;  // Its place among them all.
  };

  KnownTraits() = default;
  KnownTraits(std::vector<Trait> traits, std::vector<std::uint32_t> trips);

  // Has no trips if the trait is new.
  const Entry& find(Trait trait) const { return slots_[slot_of(trait)]; }
  std::size_t vector_count() const { return vector_count_; }
  const std::vector<Trait>& traits() const { return traits_; }
  const std::vector<std::uint32_t>& trips() const { return trips_; }

 private:
  std::size_t slot_of(Trait trait) const {
    std::size_t slot = trait & (slots_.size() - 1);
    while (slots_[slot].trips > 0 && slots_[slot].trait != trait) slot = (slot + 1) & (slots_.size() - 1);
    return slot;
  }

  std::vector<Trait> traits_;
  std::vector<std::uint32_t> trips_;
  std::vector<Entry> slots_ = std::vector<Entry>(1);
  std::size_t vector_count_ = 0;
};

// Those of the legs, added to what was known before.
KnownTraits count_traits(const Network& network, const table::TimeZone& zone, std::span<const Leg> legs,
                         const KnownTraits& before);

// The i-th edge of a leg, and its turn.
inline Turn step_of(const Leg& leg, std::size_t i) {
  return {leg.edges[i], i + 1 < leg.edges.size() ? leg.edges[i + 1] : kNoEdge};
}

}  // namespace onward::timing
