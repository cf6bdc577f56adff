// The second half of Matcher: from the best last state to the pieces, and the place of each fix on them.
#include <algorithm>

#include "onward/match/matcher.h"

namespace onward {
namespace {

using Fate = FixMatch::Fate;

constexpr float kShortestPiece = 20;  // Metres. Less tells no direction.
// Trips do begin and end in yards and car parks that no map has. Further than this, some of the drive is
// lost.
constexpr float kLongestYard = 250;
constexpr double kShortestStop = 30;  // Seconds.

}  // namespace

// Adds a piece, and gives the first fix of each of its waypoints the waypoint's place.
void Matcher::add_piece(std::span<const Index> states, TraceMatch& result) const {
  const State& first = states_[states.front()];
  Piece piece{{first.at.edge}, waypoints_[first.layer].arrival};
  const State* before = &first;
  std::vector<double> times{piece.start_time};
  for (const Index index : states) {
    const State& state = states_[index];
    const Waypoint& waypoint = waypoints_[state.layer];
    double driven = state.at.along - before->at.along;
    const std::size_t first_entered = times.size();
    for (std::size_t i = state.path_end; i > state.path_begin; --i) {
      driven += graph_.roads[piece.edges.back()].length;
      piece.edges.push_back(paths_[i - 1]);
      times.push_back(driven - state.at.along);  // For now, the metres from the last waypoint.
    }
    // Between waypoints the speed is taken to be even. A stop is a waypoint, so its time stays on its edge.
    const double departure = waypoints_[before->layer].departure;
    for (double& time : std::span(times).subspan(first_entered))
      time = departure + (waypoint.arrival - departure) * std::clamp(time / std::max(driven, 1e-3), 0.0, 1.0);
    const double straight = travelled(before->layer, state.layer);
    const double nearness = 1 / (1 + std::pow(state.at.distance / 20, 2));
    piece.confidence += nearness * std::min(1.0, (1.2 * straight + 20) / std::max(driven, 1.0));
    piece.fixes += waypoint.fixes;
    result.fixes[waypoint.first_fix] = {Fate::kMatched,
                                        static_cast<Index>(result.pieces.size()),
                                        static_cast<Index>(piece.edges.size() - 1),
                                        state.at.edge,
                                        offset_of(state.at),
                                        state.at.distance};
    before = &state;
  }
  piece.end_time = waypoints_[before->layer].departure;
  piece.from_offset = offset_of(first.at);
  piece.to_offset = offset_of(before->at);
  if (!std::isnan(piece.end_time)) piece.entry_times = entry_times_of(times);
  piece.confidence /= before->layer - first.layer + 1;  // A waypoint that was passed over counts as 0.
  result.pieces.push_back(std::move(piece));
}

float Matcher::offset_of(const NearbyEdge& at) const {
  const float shape_length = graph_.roads[at.edge].length, length = network_.length(at.edge);
  return shape_length > 0 ? std::min(length, at.along * (length / shape_length)) : 0;
}

// Gives the fixes of one waypoint their own places: near that of the waypoint, and in the order of driving.
void Matcher::spread(Index layer, std::span<const Fix> fixes, TraceMatch& result) const {
  const Waypoint& waypoint = waypoints_[layer];
  const FixMatch centre = result.fixes[waypoint.first_fix];
  const Piece& piece = result.pieces[centre.piece];
  const auto position = [](const FixMatch& fix) { return std::pair(fix.step, fix.offset); };
  const auto bound = [&](std::size_t fix) {
    return result.fixes[fix].matched() && result.fixes[fix].piece == centre.piece ? result.fixes[fix]
                                                                                  : centre;
  };
  const bool stands = waypoint.departure - waypoint.arrival >= kShortestStop;
  FixMatch least = stands || layer == 0 ? centre : bound(waypoint.first_fix - 1);
  const FixMatch most =
      stands || layer + 1 == layers_.size() ? centre : bound(waypoints_[layer + 1].first_fix);
  // Beyond a U-turn lies the same road again.
  const auto is_u_turn = [&](Index step) {
    return graph_.roads[piece.edges[step - 1]].opposite == piece.edges[step];
  };
  constexpr Index kReach = 3;
  Index first = centre.step, last = centre.step;
  while (first > least.step && centre.step - first < kReach && !is_u_turn(first)) --first;
  while (last < most.step && last - centre.step < kReach && !is_u_turn(last + 1)) ++last;

  for (std::size_t i = waypoint.first_fix; i <= waypoint.last_fix; ++i) {
    if (result.fixes[i].fate == Fate::kSpike) continue;
    const LocalPlane plane(fixes[i].place);
    FixMatch best = centre;
    best.distance = kUnreached;
    for (Index step = first; step <= last; ++step) {
      const NearbyEdge near = graph_.index.closest(piece.edges[step], plane);
      if (near.distance < best.distance)
        best = {Fate::kMatched, centre.piece, step, near.edge, offset_of(near), near.distance};
    }
    if (position(best) < position(least) || position(best) > position(most)) {
      best = position(best) < position(least) ? least : most;
      const float along =
          best.offset * graph_.roads[best.edge].length / std::max(network_.length(best.edge), 1e-3F);
      best.distance = plane(graph_.index.place_at(best.edge, along)).length();
    }
    least = result.fixes[i] = best;
  }
}

TraceMatch Matcher::trace_back(Index last_state, std::span<const Fix> fixes) const {
  TraceMatch result;
  result.fixes.resize(fixes.size());
  result.spikes = fixes.size();
  for (Index layer = 0; layer < layers_.size(); ++layer) {
    const Waypoint& waypoint = waypoints_[layer];
    for (std::size_t i = waypoint.first_fix; i <= waypoint.last_fix; ++i) {
      if (!spikes_[i]) result.fixes[i].fate = candidates_[layer].empty() ? Fate::kOffRoad : Fate::kStray;
    }
    result.spikes -= waypoint.fixes;
  }

  std::vector<Index> chain;
  for (Index state = last_state; state != kNone; state = states_[state].previous) chain.push_back(state);
  std::ranges::reverse(chain);
  const double whole = layers_.empty() ? 0 : layers_.back().travelled;
  for (std::size_t begin = 0, end = 1; begin < chain.size(); begin = end++) {
    while (end < chain.size() && !states_[chain[end]].begins_piece) ++end;
    const double from = layers_[states_[chain[begin]].layer].travelled;
    const double to = layers_[states_[chain[end - 1]].layer].travelled;
    if (to - from < kShortestPiece) continue;
    if (result.pieces.empty()) result.starts_late = from > kLongestYard;
    result.cut_short = whole - to > kLongestYard;
    result.explained += (to - from) / whole;
    add_piece(std::span(chain).subspan(begin, end - begin), result);
  }
  result.moved = whole >= kShortestPiece;

  for (Index layer = 0; layer < layers_.size(); ++layer) {
    const Waypoint& waypoint = waypoints_[layer];
    const Fate fate = result.fixes[waypoint.first_fix].fate;
    if (fate == Fate::kMatched && waypoint.fixes > 1) spread(layer, fixes, result);
    if (fate != Fate::kMatched) (fate == Fate::kOffRoad ? result.off_road : result.stray) += waypoint.fixes;
  }
  return result;
}

}  // namespace onward
