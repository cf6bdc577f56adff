#include "onward/match/corrections/guesses.h"

#include <algorithm>
#include <map>

#include "onward/geo/polyline.h"

namespace onward {
namespace {

// All in metres.
constexpr double kLongestGap = 600;   // More is a road that the map lacks, and not a link.
constexpr double kLongestStep = 250;  // Between two fixes. Across more, a link's course would be made up.
constexpr double kAlike = 35;         // How near the fixes of a gap pass to the middle of another.
constexpr double kAtJunction = 25, kNoise = 10;

constexpr std::size_t kMostGaps = 20'000;

bool is_one_way(const Network& network, Index edge) {
  return std::ranges::none_of(network.leaving()[network.to_node(edge)],
                              [&](Index other) { return network.is_u_turn(edge, other); });
}

// The course of a trace from where it was last on the map to where it is again.
struct Gap {
  FixMatch from, to;
  std::vector<LonLat> line;
  double length = line_length(line);

  LonLat middle() const {
    double left = length / 2;
    for (std::size_t i = 1; i < line.size(); ++i) {
      const double step = distance(line[i - 1], line[i]);
      if (step > left) return towards(line[i - 1], line[i], left / step);
      left -= step;
    }
    return line.back();
  }

  // Whether it passes the plane's origin in about that direction.
  bool passes(const LocalPlane& plane, Offset direction) const {
    const Offset own = plane(line.back()) - plane(line.front());
    if (own.x * direction.x + own.y * direction.y < 0.5 * own.length() * direction.length()) return false;
    return std::ranges::adjacent_find(line, [&](LonLat a, LonLat b) {
             return distance_to_segment({}, plane(a), plane(b)) <= kAlike;
           }) != line.end();
  }
};

// Shortest first, since those place the link best.
std::vector<Gap> find_gaps(const Network& network, const Traces& traces, std::span<const TraceMatch> matches,
                           std::span<const Trouble> troubles) {
  std::vector<Gap> gaps;
  for (const Trouble& trouble : troubles) {
    const std::vector<FixMatch>& fixes = matches[trouble.trace].fixes;
    const FixMatch &from = fixes[trouble.first], &to = fixes[trouble.last];
    if (!trouble.is_gap || network.is_correction(from.edge) || network.is_correction(to.edge)) continue;
    // A fix that merely lies off the road is no gap.
    if (from.piece == to.piece && to.step <= from.step + 1) continue;
    std::vector line{place_on(network, from.edge, from.offset)};
    for (Index i = trouble.first + 1; i < trouble.last; ++i) {
      if (fixes[i].fate != FixMatch::Fate::kSpike) line.push_back(traces.fixes[trouble.trace][i].place);
    }
    line.push_back(place_on(network, to.edge, to.offset));
    const auto far_apart = [](LonLat a, LonLat b) { return distance(a, b) > kLongestStep; };
    if (line_length(line) <= kLongestGap && std::ranges::adjacent_find(line, far_apart) == line.end())
      gaps.push_back({from, to, std::move(line)});
  }
  if (const std::size_t stride = gaps.size() / kMostGaps + 1; stride > 1)
    std::erase_if(gaps, [&, i = std::size_t{0}](const Gap&) mutable { return i++ % stride != 0; });
  std::ranges::stable_sort(gaps, {}, &Gap::length);
  return gaps;
}

// The junction at which a trace left or joined an edge, if it did so at one. It was at `place` on the edge,
// and at `outside` off it.
std::optional<Index> junction_of(const Network& network, Index edge, bool leaves, float offset, LonLat place,
                                 LonLat outside) {
  const float behind = leaves ? offset : network.length(edge) - offset, ahead = network.length(edge) - behind;
  const Index passed = leaves ? network.from_node(edge) : network.to_node(edge);
  const Index next = leaves ? network.to_node(edge) : network.from_node(edge);
  if (behind < std::min<double>(ahead, kAtJunction)) return passed;
  const double via_next = ahead + distance(leaves ? network.end(edge) : network.start(edge), outside);
  if (ahead < kAtJunction || via_next < std::numbers::sqrt2 * distance(place, outside)) return next;
  return std::nullopt;
}

Amendment link_across(const Network& network, const Gap& gap) {
  std::vector line = gap.line;
  const auto place_of = [&](Index edge, Index node) {
    return node == network.to_node(edge) ? network.end(edge) : network.start(edge);
  };
  const auto start = junction_of(network, gap.from.edge, true, gap.from.offset, line[0], line[1]);
  if (start) line.front() = place_of(gap.from.edge, *start);
  const auto end = junction_of(network, gap.to.edge, false, gap.to.offset, line.back(), line.end()[-2]);
  if (end) line.back() = place_of(gap.to.edge, *end);

  Amendment link{{Correction::Kind::kMissingLink, kNoEdge, gap.from.edge, gap.to.edge}};
  link.highway = network.highway(
      network.road_class(gap.from.edge) > network.road_class(gap.to.edge) ? gap.from.edge : gap.to.edge);
  link.shape = simplify(line, kNoise);
  const auto along = [&](const FixMatch& fix, LonLat place) {
    return network.derived<EdgeIndex>().closest(fix.edge, LocalPlane(place)).along;
  };
  if (start) {
    link.from_node = text_at(network.data().node_ids, *start);
  } else {
    link.shape.erase(link.shape.begin());  // The edge's own course leads to that point.
    lead_in(network, gap.from.edge, along(gap.from, line.front()), link);
  }
  if (end) {
    link.to_node = text_at(network.data().node_ids, *end);
  } else {
    link.shape.pop_back();
    lead_out(network, gap.to.edge, along(gap.to, line.back()), link);
  }
  return link;
}

// One trace may misplace a link's ends. So each gap votes for a pair of junctions, and the first that voted
// for the winner gives it its course.
std::optional<Amendment> commonest_link(const Network& network, std::span<const Gap> gaps,
                                        std::span<const Index> voters) {
  std::map<std::pair<std::string, std::string>, std::size_t> votes;
  std::vector<Amendment> links;
  for (const Index gap : voters) {
    Amendment link = link_across(network, gaps[gap]);
    if (link.from_node != link.to_node && votes[{link.from_node, link.to_node}]++ == 0)
      links.push_back(std::move(link));
  }
  if (links.empty()) return std::nullopt;
  return std::ranges::max(links, {},
                          [&](const Amendment& link) { return votes[{link.from_node, link.to_node}]; });
}

}  // namespace

std::vector<Amendment> guess_openings(const Network& network, const TroubledAreas& areas) {
  const ClosedRoads& closed = network.data().closed;
  std::vector<Index> roads;
  for (Index road = 0; road < closed.size(); ++road) {
    if (areas.meets(closed.shapes[road])) roads.push_back(road);
  }
  std::vector<Amendment> guesses = openings_of(network, roads);
  for (Index edge = 0; edge < network.map_edge_count(); ++edge) {
    if (is_one_way(network, edge) && areas.meets(network.shape(edge)))
      guesses.push_back(reversal_of(network, edge));
  }
  return guesses;
}

std::vector<Amendment> guess_links(const Network& network, const Traces& traces,
                                   std::span<const TraceMatch> matches, std::span<const Trouble> troubles,
                                   std::size_t least_traces) {
  const std::vector<Gap> gaps = find_gaps(network, traces, matches, troubles);
  const Squares squares(kLongestGap / 2, network.start(0));
  std::unordered_map<std::uint64_t, std::vector<Index>> by_square;
  for (Index i = 0; i < gaps.size(); ++i) by_square[squares.of(gaps[i].middle())].push_back(i);

  std::vector<Amendment> links;
  std::vector<bool> covered(gaps.size());
  std::vector<Index> alike;
  for (Index i = 0; i < gaps.size(); ++i) {
    if (covered[i]) continue;
    const LonLat middle = gaps[i].middle();
    const LocalPlane plane(middle);
    const Offset direction = plane(gaps[i].line.back()) - plane(gaps[i].line.front());
    alike.clear();
    squares.around(middle, [&](std::uint64_t square) {
      for (const Index other : by_square[square]) {
        if (!covered[other] && gaps[other].passes(plane, direction)) alike.push_back(other);
      }
    });
    if (alike.size() < least_traces) continue;
    std::ranges::sort(alike);
    if (std::optional<Amendment> link = commonest_link(network, gaps, alike))
      links.push_back(std::move(*link));
    for (const Index other : alike) covered[other] = true;
  }
  return links;
}

}  // namespace onward
