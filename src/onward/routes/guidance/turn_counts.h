#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "onward/network/costing.h"
#include "onward/routes/guidance/landmarks.h"

namespace onward::routes {

using Route = std::span<const Index>;

// The edges at which a trip chooses a turn: all but the last.
inline Route steps_of(Route trip) { return trip.first(trip.size() - 1); }

// The ways in which guidance and plans price a turn, as Costing::price_turns_from() has them.
enum Metric : std::size_t {
  kLength,
  kHabit,
  kMetricCount,
};

// How often each legal turn was taken, by its number in the network. The trips must be legal.
std::vector<std::uint32_t> count_turns(const Network& network, const Jagged<Index>& trips);

// The counts of turns, and the costs that follow from them.
class TurnCounts {
 public:
  // The network must outlive this.
  TurnCounts(const Network& network, std::vector<std::uint32_t> counts);

  // Counts a trip in, or with -1 takes one out again. That drops the landmarks.
  void add(Route trip, int times);

  // Searches are the same without them, but slower. They are worth finding once the counts are final.
  using AllLandmarks = std::array<Landmarks, kMetricCount>;
  const AllLandmarks& landmarks() const { return landmarks_; }
  void find_landmarks();
  // Those found earlier for the same counts.
  void set_landmarks(AllLandmarks landmarks) { landmarks_ = std::move(landmarks); }

  const Network& network() const { return *network_; }
  const std::vector<std::uint32_t>& counts() const { return counts_; }
  const std::uint32_t& departures(Index edge) const { return departures_[edge]; }
  std::span<const float> costs(Metric metric) const { return costs_[metric]; }
  float mean_length() const { return costing_->mean_length(); }

 private:
  void price_turns_from(Index edge);

  const Network* network_;
  const Costing* costing_;
  std::vector<std::uint32_t> counts_, departures_;
  std::array<std::vector<float>, kMetricCount> costs_;
  AllLandmarks landmarks_;
};

}  // namespace onward::routes
