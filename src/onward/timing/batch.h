#pragma once

#include "onward/network/edge_table.h"
#include "onward/timing/traits.h"

namespace onward::timing {

// The network's times are in this many seconds, so that their logarithms lie around zero.
constexpr float kTimeUnit = 300;
// The wait at each junction that training starts from.
constexpr float kJunctionSeconds = 2;

// For each of some things, its features and the vectors that it adds up.
struct Described {
  std::vector<float> features;
  Jagged<Index> vectors;       // Places in Batch::rows.
  std::vector<float> weights;  // One for each of those.
};

// Legs as the network reads them. A step that several of them take is described once.
struct Batch {
  static constexpr std::size_t kStepWidth = 24, kClockWidth = 16, kLegWidth = 12;

  std::vector<Index> rows;  // Of the table of traits' vectors, each once.
  Described steps;
  Described clocks, ends;       // One for each leg.
  Jagged<Index> legs;           // Their steps.
  std::vector<Index> each_leg;  // 0, 1, 2 and so on.
  // For each entry of `legs`, what the map says of the time along its edge, and at the junction after it.
  std::vector<float> driving, waiting;
};

// Use one on a single thread.
class BatchBuilder {
 public:
  // With `counted`, the legs are among those that the traits were counted on, and do not count themselves.
  BatchBuilder(const Network& network, const table::TimeZone& zone, const KnownTraits& known, bool counted);

  // The leg must have an edge.
  void add(const Leg& leg);
  Batch finish() { return std::move(batch_); }

 private:
  Index place_of(Turn step);
  void describe_step(Turn step);
  void describe_clock(double depart);
  void describe_ends(const Leg& leg, float metres, float nominal);
  void add_vectors(Described& described, float half_trust);
  float other_trips(Trait trait) const;

  const Network& network_;
  const table::TimeZone& zone_;
  const KnownTraits& known_;
  bool counted_;
  Batch batch_;
  EdgeTable<Index> step_places_, row_places_;  // From 1.
  std::vector<float> step_seconds_;            // Of the whole edge of each step.
  std::vector<Trait> traits_;
};

}  // namespace onward::timing
