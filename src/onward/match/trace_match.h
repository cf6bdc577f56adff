#pragma once

#include <string_view>
#include <vector>

#include "onward/trips/trips.h"

// What the matcher makes of a trace. Offsets are metres from an edge's start, of Network::length().
namespace onward {

// A connected stretch of a trace.
struct Piece {
  std::vector<Index> edges;
  double start_time = kNoTime, end_time = kNoTime;
  float from_offset = 0, to_offset = 0;  // Along its first edge and its last.
  std::vector<float> entry_times{};      // As Trips has them.
  std::size_t fixes = 0;
  double confidence = 0;  // From 0 to 1: how near the fixes lie, and how directly the route joins them.
};

// Where a fix lies on its piece, or why it was dropped. place_on() gives the point.
struct FixMatch {
  enum class Fate : std::uint8_t {
    kMatched,
    kSpike,    // It leapt away and back, or the tracker sent it again.
    kOffRoad,  // It has no road nearby.
    kStray,    // It has roads nearby, but none that fits the fixes around.
  };

  Fate fate = Fate::kSpike;
  Index piece = 0, step = 0;  // `step` is the position in the piece's edges.
  Index edge = kNoEdge;
  float offset = NAN, distance = NAN;

  bool matched() const { return fate == Fate::kMatched; }
};

// Such as "off_road".
std::string_view name_of(FixMatch::Fate fate);

struct TraceMatch {
  std::vector<Piece> pieces;
  std::vector<FixMatch> fixes;                      // One for each fix of the trace.
  std::size_t spikes = 0, off_road = 0, stray = 0;  // How many met each fate.
  bool moved = false;
  float explained = 0;  // The share of the trace's length that is in pieces.
  // Whether the trace runs for some way before its first piece, and after its last.
  bool starts_late = false, cut_short = false;

  // Of one piece, given the trace.
  Extent extent_of(std::size_t piece, std::span<const Fix> trace) const;
};

}  // namespace onward
