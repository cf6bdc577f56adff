#pragma once

#include <cstdint>
#include <vector>

#include "onward/network/network.h"

namespace onward {

// The point of an edge that is closest to some place.
struct NearbyEdge {
  Index edge = 0;
  float distance = 0;  // Metres from the place.
  float along = 0;     // Metres from the edge's start, along its shape.
};

// Finds the edges near a place. Get it with Network::derived(). Threads may share one.
//
// It is a hashed grid of segments: one counting sort to build, and no memory for empty land.
class EdgeIndex {
 public:
  // The network must outlive the index. Throws an InputError if it has no geometry.
  explicit EdgeIndex(const Network& network);

  // Replaces `found` by the edges within `radius` metres, each once, in no set order.
  void within(LonLat place, double radius, std::vector<NearbyEdge>& found) const;

  // The nearest edge within `radius`, then those at most `slack` metres further, such as the other
  // direction of the same road. Nearest first.
  std::vector<NearbyEdge> nearest(LonLat place, double radius, double slack = 0.5) const;

  // The point of one edge that is closest to the plane's origin.
  NearbyEdge closest(Index edge, const LocalPlane& plane) const;
  // These count in metres along the shape. A part has two points or more.
  LonLat place_at(Index edge, float along) const;
  std::vector<LonLat> part_of(Index edge, float from, float to) const;

  // Metres along the edge's shape, whatever length the network states.
  float shape_length(Index edge) const { return along_[shapes_->offsets[edge + 1] - 1]; }

 private:
  struct Segment {
    Index edge, first_point;
  };

  struct Foot {
    double squared_distance, share;
  };

  Foot foot_on(Index first_point, const LocalPlane& plane) const;
  NearbyEdge as_nearby(Segment segment, Foot foot) const;
  template <class Visit>
  void for_each_bucket(LonLat corner, LonLat opposite, const Visit& visit) const;
  template <class Put>
  void file_segment(Segment segment, const Put& put) const;

  const Jagged<LonLat>* shapes_;
  std::vector<float> along_;  // For each point of each shape.
  double cells_per_degree_;
  std::size_t bucket_count_;
  Jagged<Segment> buckets_;
};

// The place so many metres from an edge's start, of the length that the network states.
LonLat place_on(const Network& network, Index edge, float offset);

}  // namespace onward
