#include "onward/match/matcher.h"

#include <algorithm>

namespace onward {
namespace {

// All in metres.
constexpr float kSearchRadius = 60;
constexpr float kLeastNoise = 6;
constexpr float kMisfitCost = 12;  // For lying one standard deviation off, when waypoints are 100 m apart.
constexpr float kOffRoadPerMetre = 2;
// For leaving a waypoint unmatched. The sparser the fixes, the longer the detour that one can vouch for,
// above all where the trace seems to slow down.
constexpr float kSkipCost = 60, kSkipPerSecond = 5, kSkipPerSquareSecond = 1 / 12.0F;
// For each piece after the first. A detour that there was time for is no reason to break.
constexpr float kBreakCost = 300, kBreakPerSecond = 15;

constexpr Index kMostSkipped = 2;

}  // namespace

Matcher::Matcher(const Network& network, float beam)
    : network_(network),
      graph_(network.derived<MatchGraph>()),
      beam_(beam),
      search_(network),
      candidate_of_edge_(network.edge_count()) {}

TraceMatch Matcher::match(std::span<const Fix> fixes) {
  spikes_ = find_spikes(fixes, network_.profile());
  waypoints_ = make_waypoints(fixes, spikes_);
  find_candidates();
  states_.clear();
  paths_.clear();

  OffRoad before_any{0}, after_one{kUnreached};  // Before the first piece, and after some piece.
  const auto charge = [&](double cost) {
    before_any.cost += cost;
    after_one.cost += cost;
  };
  for (Index layer = 0; layer < layers_.size(); ++layer) {
    if (layer > 0) charge(kOffRoadPerMetre * travelled(layer - 1, layer));
    const OffRoad after_break{after_one.cost + std::max(kBreakCost, kBreakPerSecond * layers_[layer].seconds),
                              after_one.last_state};
    advance(layer, before_any.cost <= after_break.cost ? before_any : after_break);
    charge(layers_[layer].worth);
    const Index best = layers_[layer].best_state;
    if (best != kNone && states_[best].cost <= after_one.cost) after_one = {states_[best].cost, best};
  }
  return trace_back(after_one.last_state, fixes);
}

// Also lays out the layers, and estimates the trace's noise from how far it lies from the nearest roads.
void Matcher::find_candidates() {
  candidates_.clear();
  layers_.assign(waypoints_.size(), {});
  std::vector<NearbyEdge> found;
  std::vector<float> nearest;
  for (std::size_t i = 0; i < waypoints_.size(); ++i) {
    graph_.index.within(waypoints_[i].place, kSearchRadius, found);
    candidates_.add_row(found);
    if (!found.empty()) nearest.push_back(std::ranges::min(found, {}, &NearbyEdge::distance).distance);
    if (i == 0) continue;
    const double step = LocalPlane(waypoints_[i - 1].place)(waypoints_[i].place).length();
    layers_[i].travelled = layers_[i - 1].travelled + step;
    const double seconds = waypoints_[i].arrival - waypoints_[i - 1].departure;
    layers_[i].seconds = std::min(std::isnan(seconds) ? step / 10 : seconds, 120.0);
    layers_[i].bridged = can_bridge(waypoints_[i - 1], waypoints_[i], step, network_.profile());
  }
  for (Index layer = 0; layers_.size() > 1 && layer < layers_.size(); ++layer) {
    const float seconds = layers_[std::max<Index>(layer, 1)].seconds;
    layers_[layer].worth =
        kSkipCost + seconds * (kSkipPerSecond + slowing_at(layer) * seconds * kSkipPerSquareSecond);
  }
  const auto median = nearest.begin() + nearest.size() / 2;
  std::ranges::nth_element(nearest, median);
  noise_ = std::max<float>(kLeastNoise, nearest.empty() ? 0 : 1.5F * *median);
}

// From 0 if the trace keeps its pace across the waypoint, and so had no time for a detour to it, up to 1.
float Matcher::slowing_at(Index layer) const {
  if (layer == 0 || layer + 1 == layers_.size()) return 1;
  const auto pace = [&](Index to) { return travelled(to - 1, to) / std::max(layers_[to].seconds, 1.0F); };
  const double around =
      std::max(layer > 1 ? pace(layer - 1) : 0, layer + 2 < layers_.size() ? pace(layer + 2) : 0);
  const double across = LocalPlane(waypoints_[layer - 1].place)(waypoints_[layer + 1].place).length() /
                        std::max(layers_[layer].seconds + layers_[layer + 1].seconds, 1.0F);
  return around > 0 ? std::clamp(3 * (1 - across / around), 0.0, 1.0) : 1;
}

// Close waypoints share their errors, so each counts for less.
float Matcher::weight_of(Index layer) const {
  const Index before = layer - (layer > 0 ? 1 : 0), after = std::min<Index>(layer + 1, layers_.size() - 1);
  const float spacing = travelled(before, after) / std::max<Index>(after - before, 1);
  return std::sqrt(std::clamp(spacing, 20.0F, 1000.0F) / 100);
}

// As Student's distribution has it, since GPS errors have long tails: one stray fix is worth no excursion.
float Matcher::misfit(float distance) const {
  constexpr float kTail = 7;
  const float z = distance / noise_;
  return kMisfitCost * weight_ * kTail * std::log(1 + z * z / kTail);
}

// Passing over waypoints must not pay off as a short cut, or the tip of every real U-turn would be lost.
double Matcher::skip_cost(Index from, Index to) const {
  if (to == from + 1) return 0;
  const double direct = LocalPlane(waypoints_[from].place)(waypoints_[to].place).length();
  double cost = travelled(from, to) - direct;
  // One wild fix is an error, but two that agree are a drive off the map.
  if (to > from + 2 && cost > 2 * kSearchRadius) return kUnreached;
  for (Index layer = from + 1; layer < to; ++layer) cost += layers_[layer].worth;
  return cost;
}

void Matcher::advance(Index layer, const OffRoad& entry) {
  layers_[layer].first_state = layers_[layer].end_state = states_.size();
  const auto candidates = candidates_[layer];
  if (candidates.empty()) return;
  weight_ = weight_of(layer);
  arrivals_.clear();
  for (const NearbyEdge& candidate : candidates) {
    candidate_of_edge_.change(candidate.edge) = arrivals_.size();
    arrivals_.push_back({misfit(candidate.distance), kUnreached});
  }

  // The search counts in floats, from a base below every source.
  double base = entry.cost, best_skip = kUnreached;
  Index depth = 0;
  for (; depth <= kMostSkipped && layers_[layer - depth].bridged; ++depth) {
    const Layer& from = layers_[layer - depth - 1];
    if (from.best_state == kNone) continue;
    const double cost = states_[from.best_state].cost;
    base = std::min(base, cost);
    if (depth > 0)
      best_skip =
          std::min(best_skip, cost + layers_[layer - 1].worth + layers_[layer].travelled - from.travelled);
  }
  const float entry_cost = entry.cost - base;

  // Most steps are so cheap that passing over the last waypoint could not have been better.
  gather_sources(layer, std::min<Index>(depth, 1), base);
  float best = search(layer, entry_cost);
  if (base + best > best_skip + std::ranges::min(arrivals_, {}, &Arrival::misfit).misfit) {
    gather_sources(layer, depth, base);
    best = search(layer, entry_cost);
  }
  // A state that fits badly may yet be saved a U-turn.
  keep_states(layer, best + beam_ * std::max(1.0F, weight_), base, entry.last_state);
  candidate_of_edge_.clear();
}

void Matcher::gather_sources(Index layer, Index depth, double base) {
  sources_.clear();
  for (Index from = layer - depth; from < layer; ++from) {
    const double extra = skip_cost(from, layer) - base;
    const float u_turn_cost = graph_.u_turn_cost * std::max(1.0F, 1.2F * weight_of(from));
    for (Index state = layers_[from].first_state; state < layers_[from].end_state; ++state) {
      const NearbyEdge& at = states_[state].at;
      const float cost = states_[state].cost + extra;
      sources_.push_back({state, at.edge, at.along, cost});
      const MatchGraph::Road& road = graph_.roads[at.edge];
      if (road.opposite == kNoEdge) continue;
      sources_.push_back({state, road.opposite, road.length - at.along, cost + u_turn_cost});
    }
  }
}

// Fills arrivals_, and returns the least of their costs with misfit. The search labels an edge with the
// cost of reaching its start, and gives those next to source s the parent roads.size() + s.
float Matcher::search(Index layer, float entry_cost) {
  const auto candidates = candidates_[layer];
  float best = kUnreached;
  for (Arrival& arrival : arrivals_) {
    arrival = {arrival.misfit, entry_cost};
    best = std::min(best, entry_cost + arrival.misfit);
  }
  const auto arrive = [&](Index edge, float along, float cost, Index source) {
    if (!candidate_of_edge_[edge]) return;
    const Index candidate = *candidate_of_edge_[edge];
    const float ahead = candidates[candidate].along - along;
    Arrival& arrival = arrivals_[candidate];
    // No vehicle drives backward. It stood, and the fix lies that much further from it.
    if (ahead < -kSearchRadius) return;
    cost += ahead >= 0 ? ahead * graph_.roads[edge].cost_per_metre
                       : -ahead + misfit(std::hypot(ahead, candidates[candidate].distance)) - arrival.misfit;
    if (cost >= arrival.cost) return;
    arrival = {arrival.misfit, cost, source, source == kNone};
    best = std::min(best, cost + arrival.misfit);
  };
  const LocalPlane plane(waypoints_[layer].place);
  // The less the fixes say, the more it counts that drivers go straight on.
  const float turn_weight = std::max(1.0F, weight_ / 1.5F);
  const auto drive_on = [&](Index edge, float along, float cost, Index parent) {
    const auto moves = graph_.moves[edge];
    if (moves.empty()) return;
    cost += (graph_.roads[edge].length - along) * graph_.roads[edge].cost_per_metre;
    const float estimate = plane(graph_.roads[moves.front().edge].start).length();
    for (const auto& move : moves) {
      const float turned = cost + turn_weight * move.cost;
      if (turned + estimate <= best + beam_) search_.offer(move.edge, turned, parent, estimate);
    }
  };

  search_.clear();
  for (Index s = 0; s < sources_.size(); ++s)
    arrive(sources_[s].edge, sources_[s].along, sources_[s].cost, s);
  for (Index s = 0; s < sources_.size(); ++s) {
    drive_on(sources_[s].edge, sources_[s].along, sources_[s].cost, graph_.roads.size() + s);
  }
  for (Index edge = 0; (edge = search_.settle_next(best + beam_)) != kNoEdge;) {
    arrive(edge, 0, search_.cost(edge), kNone);
    drive_on(edge, 0, search_.cost(edge), edge);
  }
  return best;
}

void Matcher::keep_states(Index layer, float limit, double base, Index last_piece) {
  Layer& row = layers_[layer];
  for (std::size_t i = 0; i < arrivals_.size(); ++i) {
    const Arrival& arrival = arrivals_[i];
    if (arrival.cost + arrival.misfit > limit) continue;
    State state{candidates_[layer][i], layer, base + arrival.cost + arrival.misfit};
    state.path_begin = paths_.size();
    Index source = arrival.source;
    if (source != kNone && sources_[source].along > state.at.along) {
      state.at.distance = std::hypot(state.at.distance, sources_[source].along - state.at.along);
      state.at.along = sources_[source].along;
    }
    if (arrival.searched) {
      Index edge = state.at.edge;
      for (; edge < graph_.roads.size(); edge = search_.parent(edge)) paths_.push_back(edge);
      source = edge - graph_.roads.size();
    }
    state.begins_piece = source == kNone;
    state.previous = state.begins_piece ? last_piece : sources_[source].state;
    if (!state.begins_piece && sources_[source].edge != states_[state.previous].at.edge) {
      paths_.push_back(sources_[source].edge);
    }
    state.path_end = paths_.size();
    if (row.best_state == kNone || state.cost < states_[row.best_state].cost) row.best_state = states_.size();
    states_.push_back(state);
  }
  row.end_state = states_.size();
}

bool fits_when_swapped(const Network& network, std::span<const Fix> fixes) {
  const auto fits = [&](const Fix& fix) {
    const LonLat swapped{fix.place.lat, fix.place.lon};
    return in_degrees(swapped) && !network.derived<EdgeIndex>().nearest(swapped, 100).empty();
  };
  return fits(fixes.front()) || fits(fixes[fixes.size() / 2]) || fits(fixes.back());
}

}  // namespace onward
