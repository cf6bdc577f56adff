#pragma once

#include <array>

#include "onward/nn/ops.h"
#include "onward/timing/batch.h"

namespace onward::timing {

constexpr std::array kLevels{0.1f, 0.5f, 0.9f};

// Gives each step a time in each of a few kinds of traffic, which the hour then weighs. Their sum over a leg,
// with what is known of its ends, gives the quantiles of its duration.
class TimeNetwork {
 public:
  TimeNetwork(std::size_t vector_count, const Backend& backend);

  // It starts as the map's times, times e to this power.
  void initialise(float log_factor, std::uint64_t seed);

  // For each leg, the logarithm of its duration in kTimeUnit at each of kLevels.
  Var quantiles(Tape& tape, const Batch& batch) const;
  // How the time falls on the entries of batch.legs, in proportion.
  std::vector<float> step_times(Tape& tape, const Batch& batch) const;

  const Parameters& parameters() const { return parameters_; }
  const Parameter& vectors() const { return *vectors_; }

 private:
  struct Parts {
    Var vectors;
    Var driving, waiting;  // For each step and kind of traffic, in multiples of the map's times.
    Var clock, traffic;    // For each leg: the state of its hour, and the weight of each kind.
  };
  Parts parts(Tape& tape, const Batch& batch) const;

  Parameters parameters_;
  const Parameter* vectors_;
  Linear step_, driving_, waiting_, clock_, traffic_, leg_, quantiles_;
};

}  // namespace onward::timing
