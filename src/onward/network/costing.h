#pragma once

#include <cstdint>
#include <span>

#include "onward/network/profile.h"

namespace onward {

// What the edges and turns of a network cost a profile's vehicles. The matcher, guidance and plans all take
// their prices from here, and keep them in flat arrays. Get it with Network::derived().
class Costing {
 public:
  // The network must outlive this.
  explicit Costing(const Network& network) : Costing(network, network.profile()) {}
  Costing(const Network& network, const Profile& profile);

  // From the map alone, in metres of main road. Drivers also make forbidden turns, so those have a price.
  float cost_per_metre(Index edge) const;
  float turn_cost(Index from, Index to) const;
  float u_turn_cost() const { return profile_.u_turn_cost; }

  // Prices the legal turns from an edge, given how often each was taken. The arrays are by turn number.
  // `by_length` gets the length of the edge turned onto, in mean edge lengths. `by_habit` gets −log of the
  // turn's share of the traffic, plus a little for length.
  void price_turns_from(Index edge, std::span<const std::uint32_t> counts, std::span<float> by_length,
                        std::span<float> by_habit) const;
  float mean_length() const { return mean_length_; }

 private:
  const Network* network_;
  Profile profile_;
  float mean_length_;
};

}  // namespace onward
