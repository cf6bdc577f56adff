#pragma once

#include <vector>

#include "onward/routes/guidance/cost_to_go.h"
#include "onward/routes/model/settings.h"

namespace onward::routes {

// Turns what the map, the turn counts and the guidance say into numbers for a model, each roughly from -1
// to 1. Nothing in them names an edge, so what a model learns from them carries over to roads it has not
// seen.
//
// They come in groups, which features.cpp defines and the settings switch on.
class Features {
 public:
  static constexpr std::size_t kPlaceWidth = 16;
  static std::size_t step_width(const Settings& settings);
  static std::size_t turn_width(const Settings& settings);

  // A step along an edge. With no destination (kNoEdge) there is no guidance either.
  struct Step {
    Index edge, destination;
    Guidance guidance;
    Index counted_next = kNoEdge;  // The trip's next edge, if the turn counts include this trip.
  };

  struct Vector {
    float x = 0, y = 0;
  };
  // What the groups are told of an edge.
  struct Road {
    Vector end;                // From the middle of the network, in mean edge lengths.
    Vector enters, leaves;     // Unit headings at its two ends.
    float length, log_length;  // In mean edge lengths.
    float rank;                // From 1 for a motorway down to -1.
  };

  explicit Features(const TurnCounts& turn_counts);

  // Starts to load what these steps will need. On a large map, waiting for each in turn takes longer than the
  // rest.
  void prefetch(const TurnCounts& turn_counts, Route steps) const;

  // Where an edge ends, at several scales. Zero for kNoEdge.
  void add_place(Index edge, std::vector<float>& out) const;
  // Appends a row to `steps`, and one to `turns` for each turn ahead.
  void add_step(const Settings& settings, const TurnCounts& turn_counts, const Step& step,
                std::vector<float>& steps, std::vector<float>& turns) const;

 private:
  std::vector<Road> roads_;
  float spread_ = 1;  // Of the edges' ends.
};

}  // namespace onward::routes
