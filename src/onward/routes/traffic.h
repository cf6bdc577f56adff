#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "onward/network/network.h"

namespace onward::routes {

using Route = std::span<const Index>;

// The edges at which a trip chooses a turn: all but the last.
inline Route steps_of(Route trip) { return trip.first(trip.size() - 1); }

// The ways in which the guidance prices a turn.
enum Metric : std::size_t {
  kLength,  // Of the edge turned onto, in mean edge lengths.
  kHabit,   // −log of the turn's share of the traffic, plus a little for length.
  kMetricCount,
};

// How often each legal turn was taken, by its number in the network. The trips must be legal.
std::vector<std::uint32_t> count_turns(const Network& network, const Jagged<Index>& trips);

// The counts of turns, and the costs that follow from them.
class Traffic {
 public:
  // The network must outlive this.
  Traffic(const Network& network, std::vector<std::uint32_t> counts);

  // Counts a trip in, or with -1 takes one out again.
  void add(Route trip, int times);

  const Network& network() const { return *network_; }
  const std::vector<std::uint32_t>& counts() const { return counts_; }
  const std::uint32_t& departures(Index edge) const { return departures_[edge]; }
  std::span<const float> costs(Metric metric) const { return costs_[metric]; }
  float mean_length() const { return mean_length_; }

 private:
  void price_turns_from(Index edge);

  const Network* network_;
  std::vector<std::uint32_t> counts_, departures_;
  std::array<std::vector<float>, kMetricCount> costs_;
  float mean_length_;
};

}  // namespace onward::routes
