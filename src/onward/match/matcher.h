#pragma once

#include <optional>
#include <span>
#include <vector>

#include "onward/match/match_graph.h"
#include "onward/match/trace_match.h"
#include "onward/network/search.h"
#include "onward/trips/gps/traces.h"
#include "onward/trips/gps/waypoints.h"

namespace onward {

// A hidden Markov model whose states are points on edges, decoded by Viterbi's algorithm.
//
// Costs are negative log-probabilities, scaled to metres. A step costs what is driven and turned, so costs
// add up along a route, and one A* search from all the states of a waypoint finds the best way into each
// state of the next. There is no search for each pair of states, and no table of distances.
//
// Two more kinds of step deal with bad data: one passes over a waypoint or two, and one leaves the roads,
// to begin a new piece later. Each thread needs its own Matcher.
class Matcher {
 public:
  // It drops the states that are `beam` metres worse than their waypoint's best.
  explicit Matcher(const Network& network, float beam = 130);

  TraceMatch match(std::span<const Fix> fixes);

 private:
  static constexpr Index kNone = ~Index{0};

  struct State {
    NearbyEdge at;
    Index layer = 0;
    double cost = 0;
    Index previous = kNone;  // For the first state of a piece, the last state of the piece before.
    bool begins_piece = false;
    std::size_t path_begin = 0, path_end = 0;  // In paths_: the edges entered since `previous`.
  };

  // What belongs to one waypoint.
  struct Layer {
    double travelled = 0;  // Metres from waypoint to waypoint, since the first.
    float seconds = 0;  // Since the waypoint before, or what that distance would take. At most two minutes.
    float worth = 0;    // The cost of leaving it unmatched.
    bool bridged = false;  // Whether a piece may run here from the waypoint before.
    Index first_state = 0, end_state = 0, best_state = kNone;
  };

  // A point from which the search sets out. It lies on its state's edge or, after a U-turn, the opposite.
  struct Source {
    Index state, edge;
    float along, cost;
  };

  // The cheapest known way to a candidate of the current waypoint.
  struct Arrival {
    float misfit;  // The cost of the distance between waypoint and candidate.
    float cost;
    Index source = kNone;  // Set if it comes from a source on the same edge.
    bool searched = false;
  };

  // The cheapest way to be off the roads.
  struct OffRoad {
    double cost;
    Index last_state = kNone;
  };

  double travelled(Index from, Index to) const { return layers_[to].travelled - layers_[from].travelled; }
  void find_candidates();
  float slowing_at(Index layer) const;
  float weight_of(Index layer) const;
  float misfit(float distance) const;
  double skip_cost(Index from, Index to) const;
  void advance(Index layer, const OffRoad& entry);
  void gather_sources(Index layer, Index depth, double base);
  float search(Index layer, float entry_cost);
  void keep_states(Index layer, float limit, double base, Index last_piece);

  TraceMatch trace_back(Index last_state, std::span<const Fix> fixes) const;
  void add_piece(std::span<const Index> states, TraceMatch& result) const;
  void spread(Index layer, std::span<const Fix> fixes, TraceMatch& result) const;
  float offset_of(const NearbyEdge& at) const;

  const Network& network_;
  const MatchGraph& graph_;
  float beam_;
  EdgeSearch search_;
  EdgeTable<std::optional<Index>> candidate_of_edge_;  // For the current waypoint.

  std::vector<bool> spikes_;
  std::vector<Waypoint> waypoints_;
  Jagged<NearbyEdge> candidates_;
  float noise_ = 0;
  float weight_ = 1;  // Of the current waypoint.
  std::vector<Layer> layers_;
  std::vector<State> states_;
  std::vector<Index> paths_;
  std::vector<Source> sources_;
  std::vector<Arrival> arrivals_;
};

// Whether a trace that is off the map would lie on it with latitude and longitude the other way round.
bool fits_when_swapped(const Network& network, std::span<const Fix> fixes);

}  // namespace onward
