#pragma once

#include <map>
#include <vector>

#include "onward/match/corrections/trouble.h"

// What traces say for and against a correction.
namespace onward {

// How many trips must show a correction. No vehicle counts for more than three of them.
constexpr std::size_t kLeastWitnesses = 8;

struct Support {
  std::uint32_t trips = 0, vehicles = 0;
  std::uint32_t but_for_one = 0;  // The trips, without the habit of the vehicle that made most.
  bool is_enough = false;
};

// Knows which traces are independent. Where vehicles are not known, each trip or log stands for one.
class Fleet {
 public:
  explicit Fleet(const Traces& traces);

  // A trace may be listed several times.
  Support support_of(std::vector<Index> traces) const;

 private:
  std::vector<Index> vehicles_;  // By trace.
  std::size_t least_vehicles_;
};

// Traces, by the edge that they drove.
using EdgeWitnesses = std::map<Index, std::vector<Index>>;

// Matches the fixes around each trouble on `guessed`, which is the network and then the guesses. A trace is
// a witness to a guess that it drives where it had trouble, and now has none.
EdgeWitnesses witness_guesses(const Network& network, const Network& guessed, const Traces& traces,
                              std::span<const Trouble> troubles);

// For each of the network's corrections, the traces that take it with no trouble or break. `troubles` is by
// trace.
std::vector<std::vector<Index>> find_users(const Network& network, std::span<const TraceMatch> matches,
                                           std::span<const std::vector<Trouble>> troubles);

// The traces that take each forbidden turn between two fixes that no legal route joins in time.
std::map<Turn, std::vector<Index>> witness_turns(const Network& network, const Traces& traces,
                                                 std::span<const TraceMatch> matches);

// For each of the network's corrections, about how many trips could have used it and kept to the map: those
// whose cheapest route uses it, and a share of those that passed one of its ends or drove against it.
std::vector<double> count_abstainers(const Network& network, std::span<const TraceMatch> matches);

}  // namespace onward
