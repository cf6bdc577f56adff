#include "onward/match/corrections/evidence.h"

#include <algorithm>
#include <ranges>

#include "onward/base/jobs.h"
#include "onward/base/random.h"
#include "onward/match/matcher.h"

namespace onward {
namespace {

constexpr std::uint32_t kMostOfOneVehicle = 3;
constexpr double kMargin = 150;  // Metres of good fixes that are matched again on either side of trouble.
// The trouble may be only that the matcher gave up the right road too early.
constexpr float kWideBeam = 300;
// Most trips that pass a junction have no use for a given road there. With less, the one in fifty who
// breaks rules could open it.
constexpr double kPasserWeight = 0.15;
// A street that is really two-way has about as many trips in each direction.
constexpr double kOncomingWeight = 0.5;
constexpr std::size_t kMostRoutes = 3000;  // That are searched for. Others are estimated from them.

// The fixes of a piece before and after some of its steps, or its first and last.
std::pair<Index, Index> fixes_around(const TraceMatch& match, Index piece, Index first_step,
                                     Index last_step) {
  Index before = kNoEdge, after = 0;
  for (Index i = 0; i < match.fixes.size(); ++i) {
    const FixMatch& fix = match.fixes[i];
    if (!fix.matched() || fix.piece != piece) continue;
    if (before == kNoEdge || fix.step < first_step) before = i;
    after = i;
    if (fix.step > last_step) break;
  }
  return {before, after};
}

// Some fixes of a trace, and the troubles among them.
struct Window {
  Index first, last;
  std::span<const Trouble> troubles;
};

std::vector<Window> windows_around(const Traces& traces, std::span<const Trouble> troubles) {
  std::vector<Window> windows;
  for (const Trouble& trouble : troubles) {
    const std::span<const Fix> fixes = traces.fixes[trouble.trace];
    Index first = trouble.first, last = trouble.last;
    while (first > 0 && distance(fixes[first].place, fixes[trouble.first].place) < kMargin) --first;
    while (last + 1 < fixes.size() && distance(fixes[last].place, fixes[trouble.last].place) < kMargin)
      ++last;
    if (!windows.empty() && windows.back().troubles[0].trace == trouble.trace &&
        windows.back().last >= first) {
      Window& window = windows.back();
      window = {
          window.first, std::max(window.last, last), {window.troubles.data(), window.troubles.size() + 1}};
    } else {
      windows.push_back({first, last, {&trouble, 1}});
    }
  }
  return windows;
}

// A* for legal routes, from the end of one edge to the start of another.
class RouteSearch {
 public:
  explicit RouteSearch(const Network& network)
      : network_(network), graph_(network.derived<MatchGraph>()), search_(network) {}

  // Whether any is that short, however unlikely its turns.
  bool is_within(Index from, Index to, double metres) {
    return search(from, to, std::max(metres, 0.0), false);
  }

  // At the matcher's prices. It has no edges if it would cost more than `limit`.
  std::vector<Index> cheapest(Index from, Index to, float limit) {
    std::vector<Index> edges;
    if (!search(from, to, limit, true)) return edges;
    for (Index edge = to; edge != kNoEdge; edge = search_.parent(edge)) edges.push_back(edge);
    std::ranges::reverse(edges);
    return edges;
  }

 private:
  bool search(Index from, Index to, float limit, bool priced) {
    const LocalPlane plane(graph_.roads[to].start);
    search_.clear();
    search_.offer(from, 0);
    for (Index edge = 0; (edge = search_.settle_next(limit)) != to;) {
      if (edge == kNoEdge) return false;
      const MatchGraph::Road& road = graph_.roads[edge];
      const float cost =
          search_.cost(edge) + (edge == from ? 0 : road.length * (priced ? road.cost_per_metre : 1));
      const float estimate = plane(network_.end(edge)).length();
      const bool all_legal = graph_.moves[edge].size() == network_.successors()[edge].size();
      for (const MatchGraph::Move& move : graph_.moves[edge]) {
        if (all_legal || network_.find_turn(edge, move.edge))
          search_.offer(move.edge, cost + (priced ? move.cost : 0), edge, estimate);
      }
    }
    return true;
  }

  const Network& network_;
  const MatchGraph& graph_;
  EdgeSearch search_;
};

bool is_troubled(std::span<const Trouble> troubles, Index first_fix, Index last_fix) {
  return std::ranges::any_of(troubles, [=](const Trouble& one) { return one.overlaps(first_fix, last_fix); });
}

// Sparse fixes show a guess only if no legal route at all leads in time from the last fix before it to the
// first after.
bool rules_out_detours(Index first_guess, std::span<const Fix> fixes, const TraceMatch& match, Index before,
                       Index after, RouteSearch& legal) {
  constexpr double kMotorwaySpeed = 35;  // Metres a second.
  const std::span around = fixes.subspan(before, after - before + 1);
  if (std::ranges::adjacent_find(around, are_sparse) == around.end()) return true;
  while (before > 0 && match.fixes[before].edge >= first_guess) --before;
  while (after + 1 < fixes.size() && match.fixes[after].edge >= first_guess) ++after;
  const Index from = match.fixes[before].edge, to = match.fixes[after].edge;
  const double seconds = fixes[after].time - fixes[before].time;
  return std::max(from, to) < first_guess && seconds > 0 &&
         !legal.is_within(from, to, kMotorwaySpeed * seconds);
}

std::vector<Index> guesses_shown(const Network& guessed, Index first_guess, const Window& window,
                                 std::span<const Fix> fixes, const TraceMatch& match, RouteSearch& legal) {
  constexpr float kShortestShown = 30;  // Metres. A trip's first and last fixes drift by less.
  const std::vector<Trouble> left = find_trouble(guessed, fixes, match);
  std::vector<Index> shown;
  for (Index number = 0; number < match.pieces.size(); ++number) {
    const Piece& piece = match.pieces[number];
    for (Index step = 0; step < piece.edges.size(); ++step) {
      const Index edge = piece.edges[step];
      if (edge < first_guess) continue;
      const float length = guessed.length(edge);
      const float driven =
          (step + 1 == piece.edges.size() ? piece.to_offset : length) - (step == 0 ? piece.from_offset : 0);
      const auto [before, after] = fixes_around(match, number, step, step);
      if (driven >= std::min(length, kShortestShown) &&
          is_troubled(window.troubles, window.first + before, window.first + after) &&
          !is_troubled(left, before, after) &&
          rules_out_detours(first_guess, fixes, match, before, after, legal))
        shown.push_back(edge);
    }
  }
  return shown;
}

std::vector<Turn> turns_shown(const Network& network, std::span<const Fix> fixes, const TraceMatch& match,
                              RouteSearch& search) {
  // Metres. Nearer fixes may be those of a driver who went straight on, turned round and came back.
  constexpr double kAtTurn = 60;
  std::vector<Turn> shown;
  for (Index number = 0; number < match.pieces.size(); ++number) {
    const std::vector<Index>& edges = match.pieces[number].edges;
    for (Index step = 1; step < edges.size(); ++step) {
      if (network.find_turn(edges[step - 1], edges[step])) continue;
      auto [before, after] = fixes_around(match, number, step, step - 1);
      const auto can_widen = [&](Index fix, Index beyond) {
        return beyond < fixes.size() && match.fixes[beyond].matched() &&
               match.fixes[beyond].piece == number &&
               distance(fixes[fix].place, network.start(edges[step])) < kAtTurn;
      };
      while (can_widen(before, before - 1)) --before;
      while (can_widen(after, after + 1)) ++after;
      const FixMatch &from = match.fixes[before], &to = match.fixes[after];
      const double range = Range(fixes).between(fixes[before], fixes[after]) -
                           (network.length(from.edge) - from.offset) - to.offset;
      if (!search.is_within(from.edge, to.edge, range)) shown.push_back({edges[step - 1], edges[step]});
    }
  }
  return shown;
}

// Finds corrections by the edges and turns of routes. Each is named by its place in Network::corrections().
class CorrectionIndex {
 public:
  explicit CorrectionIndex(const Network& network) : network_(network) {
    for (const auto& [i, correction] : std::views::enumerate(network.corrections())) {
      if (correction.edge != kNoEdge) of_added_edge_.push_back(i);
    }
    group_into(beside_, network.edge_count(), [&](const auto& put) {
      for (const auto& [i, correction] : std::views::enumerate(network.corrections())) {
        if (correction.edge == kNoEdge) {
          put(correction.from, i);
          put(correction.to, i);
        } else {
          for (const Index edge : network.predecessors()[correction.edge]) put(edge, i);
          for (const Index edge : network.successors()[correction.edge]) put(edge, i);
        }
      }
    });
  }

  // The one that added the edge at this step, or that opened the turn onto it.
  std::optional<Index> used_at(std::span<const Index> route, std::size_t step) const {
    if (network_.is_correction(route[step])) return of_added_edge_[route[step] - network_.map_edge_count()];
    if (step == 0) return std::nullopt;
    for (const Index i : beside_[route[step - 1]]) {
      const Correction& correction = network_.corrections()[i];
      if (correction.edge == kNoEdge && correction.from == route[step - 1] && correction.to == route[step])
        return i;
    }
    return std::nullopt;
  }

  void add_used(std::span<const Index> route, std::vector<Index>& used) const {
    for (std::size_t step = 0; step < route.size(); ++step) {
      if (const std::optional<Index> one = used_at(route, step)) used.push_back(*one);
    }
  }

  // Those that the route could have turned into, or come out of.
  void add_passed(std::span<const Index> route, std::vector<Index>& passed) const {
    for (const Index edge : route) passed.append_range(beside_[edge]);
  }

 private:
  const Network& network_;
  std::vector<Index> of_added_edge_;
  Jagged<Index> beside_;
};

// Leaves each once, and none of the others.
void keep_but(std::vector<Index>& kept, const std::vector<Index>& others) {
  std::ranges::sort(kept);
  kept.erase(std::unique(kept.begin(), kept.end()), kept.end());
  std::erase_if(kept, [&](Index i) { return std::ranges::contains(others, i); });
}

}  // namespace

Fleet::Fleet(const Traces& traces) {
  Vocabulary names;
  for (Index trace = 0; trace < traces.size(); ++trace) {
    const std::string_view vehicle = traces.vehicle(trace);
    vehicles_.push_back(names.add(vehicle.empty() ? '?' + std::to_string(traces.sources[trace])
                                                  : '=' + std::string(vehicle)));
  }
  least_vehicles_ = std::clamp<std::size_t>((names.size() + 1) / 2, 3, 5);
}

Support Fleet::support_of(std::vector<Index> traces) const {
  keep_but(traces, {});
  std::map<Index, std::uint32_t> by_vehicle;
  for (const Index trace : traces) ++by_vehicle[vehicles_[trace]];
  std::uint32_t counted = 0, most = 1;
  for (const auto& [vehicle, trips] : by_vehicle) {
    counted += std::min(trips, kMostOfOneVehicle);
    most = std::max(most, trips);
  }
  const auto trips = static_cast<std::uint32_t>(traces.size());
  return {trips, static_cast<std::uint32_t>(by_vehicle.size()), trips + 1 - most,
          counted >= kLeastWitnesses && by_vehicle.size() >= least_vehicles_};
}

EdgeWitnesses witness_guesses(const Network& network, const Network& guessed, const Traces& traces,
                              std::span<const Trouble> troubles) {
  const std::vector<Window> windows = windows_around(traces, troubles);
  std::vector<std::vector<Index>> shown(windows.size());
  share_out(windows.size(), [&](Jobs& jobs) {
    Matcher matcher(guessed, kWideBeam);
    RouteSearch legal(network);
    while (const auto job = jobs.next()) {
      const Window& window = windows[*job];
      const auto fixes =
          traces.fixes[window.troubles[0].trace].subspan(window.first, window.last - window.first + 1);
      shown[*job] = guesses_shown(guessed, network.edge_count(), window, fixes, matcher.match(fixes), legal);
    }
  });
  EdgeWitnesses witnesses;
  for (std::size_t i = 0; i < windows.size(); ++i) {
    for (const Index edge : shown[i]) witnesses[edge].push_back(windows[i].troubles[0].trace);
  }
  return witnesses;
}

std::vector<std::vector<Index>> find_users(const Network& network, std::span<const TraceMatch> matches,
                                           std::span<const std::vector<Trouble>> troubles) {
  const CorrectionIndex index(network);
  std::vector<std::vector<Index>> users(network.corrections().size());
  for (Index trace = 0; trace < matches.size(); ++trace) {
    for (const auto& [number, piece] : std::views::enumerate(matches[trace].pieces)) {
      for (Index step = 0; step < piece.edges.size(); ++step) {
        const std::optional<Index> used = index.used_at(piece.edges, step);
        const bool is_at_break = (step == 0 && number > 0) ||
                                 (step + 1 == piece.edges.size() && &piece != &matches[trace].pieces.back());
        if (!used || is_at_break) continue;
        const auto [before, after] = fixes_around(matches[trace], number, step, step);
        if (!is_troubled(troubles[trace], before, after)) users[*used].push_back(trace);
      }
    }
  }
  return users;
}

std::map<Turn, std::vector<Index>> witness_turns(const Network& network, const Traces& traces,
                                                 std::span<const TraceMatch> matches) {
  std::vector<std::vector<Turn>> shown(matches.size());
  share_out(network.data().forbidden_turns.empty() ? 0 : matches.size(), [&](Jobs& jobs) {
    RouteSearch search(network);
    while (const auto trace = jobs.next())
      shown[*trace] = turns_shown(network, traces.fixes[*trace], matches[*trace], search);
  });
  std::map<Turn, std::vector<Index>> witnesses;
  for (Index trace = 0; trace < matches.size(); ++trace) {
    for (const Turn turn : shown[trace]) witnesses[turn].push_back(trace);
  }
  return witnesses;
}

// A trip's ends alone decide its cheapest route. So among the trips whose cheapest route uses a road, those
// who break rules are as rare as in the whole fleet, however much the road would save them.
std::vector<double> count_abstainers(const Network& network, std::span<const TraceMatch> matches) {
  const CorrectionIndex index(network);
  const std::size_t stride = matches.size() / kMostRoutes + 1;
  std::vector<std::vector<Index>> passed(matches.size()), avoided(matches.size());
  share_out(matches.size(), [&](Jobs& jobs) {
    RouteSearch search(network);
    while (const auto trace = jobs.next()) {
      const std::vector<Piece>& pieces = matches[*trace].pieces;
      std::vector<Index> used;
      double driven = 0;
      for (const Piece& piece : pieces) {
        index.add_used(piece.edges, used);
        index.add_passed(piece.edges, passed[*trace]);
        driven += network.length(piece.edges);
      }
      keep_but(passed[*trace], used);
      if (pieces.empty() || Random{*trace}.below(stride) != 0) continue;
      index.add_used(search.cheapest(pieces.front().edges.front(), pieces.back().edges.back(), 2 * driven),
                     avoided[*trace]);
      keep_but(avoided[*trace], used);
    }
  });
  std::vector<Index> traffic(network.edge_count());
  for (const TraceMatch& match : matches) {
    for (const Piece& piece : match.pieces) {
      for (const Index edge : piece.edges) ++traffic[edge];
    }
  }
  std::vector<double> counts;
  for (const Correction& one : network.corrections())
    counts.push_back(one.kind == Correction::Kind::kReversedOneWay ? kOncomingWeight * traffic[one.from] : 0);
  for (std::size_t trace = 0; trace < matches.size(); ++trace) {
    for (const Index i : passed[trace]) counts[i] += kPasserWeight;
    for (const Index i : avoided[trace]) counts[i] += stride;
  }
  return counts;
}

}  // namespace onward
