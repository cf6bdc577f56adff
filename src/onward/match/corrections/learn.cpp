#include "onward/match/corrections/learn.h"

#include <algorithm>
#include <numeric>
#include <ranges>
#include <unordered_set>
#include <utility>

#include "onward/base/parallel.h"
#include "onward/base/stopwatch.h"
#include "onward/match/corrections/evidence.h"
#include "onward/match/corrections/guesses.h"

namespace onward {
namespace {

// The first opens only what the map has, and later ones link what is still apart.
constexpr int kRounds = 4;
constexpr std::size_t kLeastSpotTrips = 3, kMostSpots = 200;
constexpr double kSpotMetres = 100;

// Whether more of those who had a use for a road took it than ever break rules. Among thousands of streets,
// some have two standard deviations more wrong-way trips than their due.
bool is_common(double witnesses, double abstainers) {
  constexpr double kLeastShare = 0.12;
  return witnesses - 2 * std::sqrt(witnesses) >= kLeastShare * (witnesses + abstainers);
}

class Learner {
 public:
  Learner(std::shared_ptr<const Network> network, const Traces& traces, TraceMatches& matches)
      : network_(std::move(network)),
        traces_(traces),
        matches_(matches),
        fleet_(traces),
        amendments_(amendments_of(*network_)),
        settled_(amendments_.size()),
        troubles_(traces.size()) {
    std::vector<Index> all(traces.size());
    std::ranges::iota(all, 0);
    look_for_trouble(all);
  }

  std::shared_ptr<const Network> learn() && {
    for (int round = 0; round < kRounds && (try_guesses(round > 0) || round == 0); ++round) continue;
    try_turns();
    if (amendments_.size() > settled_) match_again(traces_near_new());
    while (amendments_.size() > settled_ && drop_unproven()) continue;
    std::vector<TroubleSpot> spots = trouble_spots();
    if (spots.empty() && network_->data().trouble_spots.empty()) return network_;
    NetworkData data = network_->data();
    data.trouble_spots = std::move(spots);
    return std::make_shared<const Network>(std::move(data));
  }

 private:
  void look_for_trouble(std::span<const Index> traces) {
    parallel_for(traces.size(), 256, [&](Part part) {
      for (const Index trace : traces.subspan(part.begin, part.end - part.begin))
        troubles_[trace] = find_trouble(*network_, traces_.fixes[trace], matches_.traces[trace], trace);
    });
  }

  // Among sparse fixes, only a break could prove anything.
  std::vector<Trouble> telling_troubles() const {
    const auto tells = [&](const Trouble& trouble) {
      const std::span<const Fix> fixes = traces_.fixes[trouble.trace];
      const std::vector<FixMatch>& matched = matches_.traces[trouble.trace].fixes;
      return !are_sparse(fixes[trouble.first], fixes[trouble.first + 1]) ||
             (trouble.is_gap && matched[trouble.first].piece != matched[trouble.last].piece);
    };
    std::vector<Trouble> all;
    for (const std::vector<Trouble>& own : troubles_)
      std::ranges::copy_if(own, std::back_inserter(all), tells);
    return all;
  }

  void match_again(std::vector<Index> traces) {
    std::ranges::sort(traces);
    traces.erase(std::unique(traces.begin(), traces.end()), traces.end());
    onward::match_again(*network_, traces_, traces, matches_);
    look_for_trouble(traces);
  }

  void rebuild() { network_ = std::make_shared<const Network>(amended(*network_, amendments_)); }

  bool accept(Amendment amendment, const std::vector<Index>& witnesses) {
    const Support support = fleet_.support_of(witnesses);
    if (!support.is_enough) return false;
    amendment.correction.trips = support.trips;
    amendment.correction.vehicles = support.vehicles;
    amendments_.push_back(std::move(amendment));
    support_.push_back(support);
    return true;
  }

  // Returns whether any was accepted. They join the end, so all matches keep their meaning.
  bool try_guesses(bool with_links) {
    std::vector<Trouble> troubles = telling_troubles();
    const TroubledAreas areas(traces_, troubles, kLeastWitnesses);
    std::erase_if(troubles, [&](const Trouble& trouble) {
      const auto fixes =
          traces_.fixes[trouble.trace].subspan(trouble.first, trouble.last - trouble.first + 1);
      return std::ranges::none_of(fixes, [&](const Fix& fix) { return areas.holds(fix.place); });
    });
    if (troubles.empty()) return false;
    std::vector<Amendment> guesses = guess_openings(*network_, areas);
    if (with_links)
      guesses.append_range(guess_links(*network_, traces_, matches_.traces, troubles, kLeastWitnesses));
    std::unordered_set<std::uint64_t> known;
    for (const Amendment& amendment : amendments_) known.insert(amendment.hash());
    std::erase_if(guesses, [&](const Amendment& guess) { return !known.insert(guess.hash()).second; });
    if (guesses.empty()) return false;

    std::vector<Amendment> all = amendments_;
    all.append_range(guesses);
    const Index first_guess = network_->edge_count();
    std::vector<Index> mended;
    for (const auto& [edge, witnesses] :
         witness_guesses(*network_, Network(amended(*network_, all)), traces_, troubles)) {
      if (accept(guesses[edge - first_guess], witnesses)) mended.append_range(witnesses);
    }
    if (mended.empty()) return false;
    rebuild();
    match_again(std::move(mended));
    return true;
  }

  void try_turns() {
    const std::size_t before = amendments_.size();
    for (const auto& [turn, witnesses] : witness_turns(*network_, traces_, matches_.traces))
      accept({{Correction::Kind::kForbiddenTurn, kNoEdge, turn.from, turn.to}}, witnesses);
    if (amendments_.size() > before) rebuild();
  }

  // Those that could take a new correction: they pass both its ends, or have trouble and pass one.
  std::vector<Index> traces_near_new() const {
    const Network& network = *network_;
    std::vector<Turn> ends;  // As nodes.
    std::vector<bool> is_end(network.node_count());
    for (const Correction& correction : network.corrections().subspan(settled_)) {
      const bool is_turn = correction.edge == kNoEdge;
      ends.push_back({network.from_node(is_turn ? correction.from : correction.edge),
                      network.to_node(is_turn ? correction.to : correction.edge)});
      is_end[ends.back().from] = is_end[ends.back().to] = true;
    }
    std::vector<Index> near, passed;
    for (Index trace = 0; trace < traces_.size(); ++trace) {
      passed.clear();
      for (const Piece& piece : matches_.traces[trace].pieces) {
        for (const Index edge : piece.edges) {
          if (is_end[network.to_node(edge)]) passed.push_back(network.to_node(edge));
        }
      }
      const auto passes_in_order = [&](Turn nodes) {
        return std::find(std::ranges::find(passed, nodes.from), passed.end(), nodes.to) != passed.end();
      };
      if (!passed.empty() && (!troubles_[trace].empty() || std::ranges::any_of(ends, passes_in_order)))
        near.push_back(trace);
    }
    return near;
  }

  // A later correction may have taken a road's traffic, and dropping one may leave the next with no way in.
  // So a road needs its users as well as its witnesses.
  std::vector<bool> find_proven() const {
    const std::vector<double> abstainers = count_abstainers(*network_, matches_.traces);
    const auto users = find_users(*network_, matches_.traces, troubles_);
    std::vector proven(amendments_.size(), true);
    for (std::size_t i = settled_; i < amendments_.size(); ++i) {
      const Support shown = support_[i - settled_], used = fleet_.support_of(users[i]);
      // Where a legal route fits the fixes too, the vehicle may as well have taken that.
      const double doubtful = used.trips - std::min(used.trips, shown.trips);
      proven[i] = used.is_enough &&
                  is_common(std::min(shown.but_for_one, used.but_for_one), abstainers[i] + doubtful);
    }
    return proven;
  }

  // Returns whether there were any.
  bool drop_unproven() {
    const std::vector<bool> proven = find_proven();
    if (!std::ranges::contains(proven, false)) return false;
    std::vector<Index> numbers(network_->edge_count());  // What each edge will have.
    std::ranges::iota(numbers, 0);
    Index next = network_->map_edge_count();
    for (const auto& [correction, stays] : std::views::zip(network_->corrections(), proven)) {
      if (correction.edge != kNoEdge) numbers[correction.edge] = stays ? next++ : kNoEdge;
    }
    for (std::size_t i = amendments_.size(); i-- > settled_;) {
      if (proven[i]) continue;
      amendments_.erase(amendments_.begin() + i);
      support_.erase(support_.begin() + (i - settled_));
    }
    rebuild();
    std::vector<Index> lost;
    for (Index trace = 0; trace < traces_.size(); ++trace) {
      TraceMatch& match = matches_.traces[trace];
      for (Piece& piece : match.pieces) {
        for (Index& edge : piece.edges) {
          edge = numbers[edge];
          if (edge == kNoEdge) lost.push_back(trace);
        }
      }
      for (FixMatch& fix : match.fixes) fix.edge = fix.matched() ? numbers[fix.edge] : kNoEdge;
    }
    match_again(std::move(lost));
    return true;
  }

  // Each place where a trace breaks, or takes a turn that is still forbidden.
  std::vector<std::pair<LonLat, Index>> breaks() const {
    std::vector<std::pair<LonLat, Index>> places;
    for (Index trace = 0; trace < traces_.size(); ++trace) {
      const std::vector<Piece>& pieces = matches_.traces[trace].pieces;
      for (const Piece& piece : pieces) {
        for (std::size_t i = 1; i < piece.edges.size(); ++i) {
          if (!network_->find_turn(piece.edges[i - 1], piece.edges[i]))
            places.emplace_back(network_->start(piece.edges[i]), trace);
        }
        if (&piece != &pieces.back())
          places.emplace_back(place_on(*network_, piece.edges.back(), piece.to_offset), trace);
      }
    }
    return places;
  }

  // The busiest square takes in those around it, then the busiest of the rest, and so on.
  std::vector<TroubleSpot> trouble_spots() const {
    const Squares squares(kSpotMetres, network_->start(0));
    std::map<std::uint64_t, std::vector<std::pair<LonLat, Index>>> by_square;
    for (const auto& one : breaks()) by_square[squares.of(one.first)].push_back(one);
    auto order = std::views::keys(by_square) | std::ranges::to<std::vector>();
    std::ranges::stable_sort(order, std::greater(),
                             [&](std::uint64_t square) { return by_square[square].size(); });
    std::vector<TroubleSpot> spots;
    for (const std::uint64_t centre : order) {
      if (by_square[centre].empty()) continue;
      LonLat place;
      double count = 0;
      for (const auto& [own, trace] : by_square[centre]) place = towards(place, own, 1 / ++count);
      std::vector<Index> traces;
      squares.around(place, [&](std::uint64_t square) {
        for (const auto& one : std::exchange(by_square[square], {})) traces.push_back(one.second);
      });
      const Support support = fleet_.support_of(std::move(traces));
      if (support.trips >= kLeastSpotTrips) spots.push_back({place, support.trips, support.vehicles});
    }
    std::ranges::stable_sort(spots, std::greater(), &TroubleSpot::trips);
    spots.resize(std::min(spots.size(), kMostSpots));
    return spots;
  }

  std::shared_ptr<const Network> network_;
  const Traces& traces_;
  TraceMatches& matches_;
  Fleet fleet_;
  std::vector<Amendment> amendments_;
  std::size_t settled_;                         // How many of them the network came with.
  std::vector<Support> support_;                // For each of the others.
  std::vector<std::vector<Trouble>> troubles_;  // By trace.
};

}  // namespace

std::shared_ptr<const Network> learn_corrections(std::shared_ptr<const Network> network, const Traces& traces,
                                                 TraceMatches& matches) {
  const Stopwatch stopwatch;
  const double seconds_before = matches.counts.seconds;
  network = Learner(std::move(network), traces, matches).learn();
  count_matches(*network, traces, matches);
  matches.counts.seconds = seconds_before + stopwatch.seconds();
  return network;
}

}  // namespace onward
