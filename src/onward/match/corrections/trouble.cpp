#include "onward/match/corrections/trouble.h"

#include <algorithm>

namespace onward {
namespace {

constexpr double kAreaMetres = 150;

double driven_between(const Network& network, const Piece& piece, const FixMatch& from, const FixMatch& to) {
  return network.length(std::span(piece.edges).subspan(from.step, to.step - from.step)) + to.offset -
         from.offset;
}

// Metres from its road, up to which a fix is as good as those of its trace are.
float furthest_good(const TraceMatch& match) {
  std::vector<float> distances{0};
  for (const FixMatch& fix : match.fixes) {
    if (fix.matched()) distances.push_back(fix.distance);
  }
  std::ranges::nth_element(distances, distances.begin() + distances.size() / 2);
  return std::max(25.0F, 4 * distances[distances.size() / 2]);
}

}  // namespace

bool are_sparse(const Fix& from, const Fix& to) {
  return to.is_timed() ? to.time - from.time > 40 : distance(from.place, to.place) > 400;
}

// Any vehicle may reach the first speed. One that is seen to go faster may go a little faster still.
Range::Range(std::span<const Fix> fixes) : speed_(20) {
  constexpr double kLeastSeconds = 10;  // Over less, noise would pass for speed.
  for (std::size_t from = 0, to = 1; to < fixes.size(); ++to) {
    const double seconds = fixes[to].time - fixes[from].time;
    if (!(seconds >= kLeastSeconds)) continue;
    speed_ = std::max(speed_, 1.2 * LocalPlane(fixes[from].place)(fixes[to].place).length() / seconds);
    from = to;
  }
}

double Range::between(const Fix& from, const Fix& to) const {
  const double straight = LocalPlane(from.place)(to.place).length(), seconds = to.time - from.time;
  return std::max(1.5 * straight + 50, std::isnan(seconds) ? 4 * straight : speed_ * seconds);
}

std::vector<Trouble> find_trouble(const Network& network, std::span<const Fix> fixes, const TraceMatch& match,
                                  Index trace) {
  std::vector<Trouble> troubles;
  if (match.pieces.empty() && match.stray == 0) return troubles;
  const Range range(fixes);
  const float furthest = furthest_good(match);
  const auto is_good = [&](Index i) { return match.fixes[i].distance <= furthest; };
  const auto is_explained = [&](Index before, Index i) {
    const FixMatch &from = match.fixes[before], &to = match.fixes[i];
    return is_good(before) && is_good(i) && from.piece == to.piece &&
           (from.step == to.step || driven_between(network, match.pieces[to.piece], from, to) <=
                                        range.between(fixes[before], fixes[i]));
  };
  for (Index before = 0, i = 1; i < fixes.size(); ++i) {
    if (match.fixes[i].fate == FixMatch::Fate::kSpike) continue;
    if (!is_explained(before, i)) {
      if (troubles.empty() || troubles.back().last != before) troubles.push_back({trace, before});
      troubles.back().last = i;
      troubles.back().is_gap = is_good(troubles.back().first) && is_good(i);
    }
    before = i;
  }
  return troubles;
}

Squares::Squares(double metres, LonLat near)
    : per_lon_(LocalPlane(near).metres_per_lon() / metres), per_lat_(kMetresPerDegree / metres) {}

std::uint64_t Squares::of(LonLat place, int east, int north) const {
  const auto column = static_cast<std::uint64_t>((place.lon + 180) * per_lon_ + 1 + east);
  return column << 32 | static_cast<std::uint64_t>((place.lat + 90) * per_lat_ + 1 + north);
}

TroubledAreas::TroubledAreas(const Traces& traces, std::span<const Trouble> troubles,
                             std::size_t least_traces)
    : squares_(kAreaMetres,
               troubles.empty() ? LonLat{} : traces.fixes[troubles[0].trace][troubles[0].first].place),
      least_traces_(least_traces) {
  for (const Trouble& trouble : troubles) {
    for (Index i = trouble.first; i <= trouble.last; ++i) {
      squares_.around(traces.fixes[trouble.trace][i].place, [&](std::uint64_t square) {
        Count& count = counts_[square];
        if (count.last_trace != trouble.trace) count = {trouble.trace, count.traces + 1};
      });
    }
  }
}

bool TroubledAreas::holds(LonLat place) const {
  const auto found = counts_.find(squares_.of(place));
  return found != counts_.end() && found->second.traces >= least_traces_;
}

bool TroubledAreas::meets(std::span<const LonLat> line) const {
  for (std::size_t i = 1; i < line.size(); ++i) {
    if (holds(line[i - 1]) || holds(towards(line[i - 1], line[i], 0.5))) return true;
  }
  return holds(line.back());
}

}  // namespace onward
