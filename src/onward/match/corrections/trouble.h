#pragma once

#include <unordered_map>
#include <vector>

#include "onward/match/trace_match.h"
#include "onward/trips/gps/traces.h"

// Where a match does not explain its fixes.
namespace onward {

// A run of steps from fix to fix that break, lose a fix, lie far from the road or are too long for their
// time.
struct Trouble {
  Index trace = 0;
  Index first = 0, last = 0;  // Of the trace's fixes: the good ones on either side, or else its ends.
  bool is_gap = false;        // Whether both are good.

  bool overlaps(Index first_fix, Index last_fix) const { return first_fix < last && first < last_fix; }
};

// Whether a vehicle may have been almost anywhere between two fixes in a row.
bool are_sparse(const Fix& from, const Fix& to);

// The metres that a trace's vehicle may have driven from one fix to a later one.
class Range {
 public:
  explicit Range(std::span<const Fix> fixes);
  double between(const Fix& from, const Fix& to) const;

 private:
  double speed_;
};

// In the order of the fixes. `trace` is only passed on.
std::vector<Trouble> find_trouble(const Network& network, std::span<const Fix> fixes, const TraceMatch& match,
                                  Index trace = 0);

// Numbers squares of the earth that are about so many metres wide.
class Squares {
 public:
  Squares(double metres, LonLat near);

  std::uint64_t of(LonLat place, int east = 0, int north = 0) const;

  // Calls `visit` with the place's square and the eight around it.
  template <class Visit>
  void around(LonLat place, const Visit& visit) const {
    for (int i = 0; i < 9; ++i) visit(of(place, i % 3 - 1, i / 3 - 1));
  }

 private:
  double per_lon_, per_lat_;
};

// The neighbourhoods in which at least some number of traces have trouble.
class TroubledAreas {
 public:
  TroubledAreas(const Traces& traces, std::span<const Trouble> troubles, std::size_t least_traces);

  bool holds(LonLat place) const;
  bool meets(std::span<const LonLat> line) const;

 private:
  struct Count {
    Index last_trace = ~Index{0}, traces = 0;
  };

  Squares squares_;
  std::unordered_map<std::uint64_t, Count> counts_;
  std::size_t least_traces_;
};

}  // namespace onward
