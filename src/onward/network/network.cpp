#include "onward/network/network.h"

#include <algorithm>
#include <array>
#include <utility>

#include "onward/base/error.h"
#include "onward/base/hash.h"
#include "onward/base/parallel.h"
#include "onward/network/profile.h"

namespace onward {
namespace {

// Turns grow with the square of a node's edges. The roads of a continent have fewer than this.
constexpr std::size_t kMostTurns = 500'000'000;

template <class T>
bool has_rows(const Jagged<T>& rows, std::size_t count, std::size_t shortest = 0) {
  const auto out_of_order = [=](std::size_t a, std::size_t b) { return b < a || b - a < shortest; };
  return !rows.offsets.empty() && rows.size() == count && rows.offsets.back() == rows.values.size() &&
         std::ranges::adjacent_find(rows.offsets, out_of_order) == rows.offsets.end();
}

bool fits_together(const ClosedRoads& closed) {
  const std::array labels{&closed.from_nodes, &closed.to_nodes, &closed.highways, &closed.way_ids,
                          &closed.names};
  return !closed.shapes.offsets.empty() &&
         std::ranges::all_of(labels, [&](const Texts* texts) { return has_rows(*texts, closed.size()); }) &&
         has_rows(closed.shapes, closed.size(), 2) && std::ranges::all_of(closed.shapes.values, in_degrees);
}

std::size_t count_map_edges(const NetworkData& data) {
  return data.from_nodes.size() -
         std::ranges::count_if(data.corrections, [](const Correction& one) { return one.edge != kNoEdge; });
}

bool corrections_fit(const NetworkData& data) {
  const std::size_t map_edges = count_map_edges(data);
  const auto is_on_map = [=](Index edge) { return edge < map_edges; };
  std::size_t next = map_edges;
  const auto fits = [&](const Correction& one) {
    if (one.kind == Correction::Kind::kForbiddenTurn)
      return one.edge == kNoEdge && is_on_map(one.from) && is_on_map(one.to);
    return one.kind < Correction::Kind::kForbiddenTurn && one.edge == next++ &&
           (one.from == kNoEdge || is_on_map(one.from)) && (one.to == kNoEdge || is_on_map(one.to));
  };
  return data.corrections.empty() || (map_edges <= data.from_nodes.size() && !data.shapes.empty() &&
                                      std::ranges::all_of(data.corrections, fits));
}

bool fits_together(const NetworkData& data) {
  const std::size_t edges = data.from_nodes.size(), nodes = data.node_ids.size();
  const auto is_node = [=](Index node) { return node < nodes; };
  const auto is_amount = [](float value) { return value >= 0 && std::isfinite(value); };
  const auto is_optional = [=](const auto& array) { return array.empty() || array.size() == edges; };
  return has_rows(data.edge_ids, edges) && has_rows(data.node_ids, nodes) && data.to_nodes.size() == edges &&
         data.lengths.size() == edges && (has_rows(data.shapes, 0) || has_rows(data.shapes, edges, 2)) &&
         has_rows(data.highways, edges) && has_rows(data.way_ids, edges) && has_rows(data.names, edges) &&
         std::ranges::all_of(data.from_nodes, is_node) && std::ranges::all_of(data.to_nodes, is_node) &&
         std::ranges::all_of(data.shapes.values, in_degrees) &&
         std::ranges::all_of(data.lengths, is_amount) && is_optional(data.access) &&
         is_optional(data.speed_limits) && std::ranges::all_of(data.speed_limits, is_amount) &&
         fits_together(data.closed) &&
         std::ranges::all_of(data.trouble_spots, in_degrees, &TroubleSpot::place) && corrections_fit(data) &&
         std::ranges::all_of(data.forbidden_turns,
                             [=](Turn turn) { return std::max(turn.from, turn.to) < edges; });
}

RoadClass classify(std::string_view highway) {
  constexpr std::array kMainRoads{"motorway", "trunk", "primary", "secondary", "tertiary"};
  // Searching also reads the lists that OSMnx writes for merged ways, as their largest road.
  for (std::size_t i = 0; i < kMainRoads.size(); ++i) {
    if (highway.find(kMainRoads[i]) != std::string_view::npos) return static_cast<RoadClass>(i);
  }
  return highway == "service" || highway == "track" ? RoadClass::kService : RoadClass::kLocal;
}

// The first point after `first` that lies elsewhere, since maps repeat points.
template <class Iterator>
LonLat next_place(Iterator first, Iterator last) {
  return *std::find_if(first, last - 1, [&](LonLat place) { return place != *first; });
}

struct Fingerprint {
  explicit Fingerprint(const Network& network) {
    const Texts& nodes = network.data().node_ids;
    std::uint64_t sum = 0;
    for (Index edge = 0; edge < network.map_edge_count(); ++edge) {
      const std::uint64_t ends =
          hash_of(nodes[network.from_node(edge)], hash_of(nodes[network.to_node(edge)]));
      sum += hash_of(network.edge_ids()[edge], ends);
    }
    // The letter keeps spreadsheets from taking it for a number.
    text = fmt::format("m{:010x}", sum >> 24);
  }

  std::string text;
};

}  // namespace

void NetworkData::repeat_road_of(Index edge) {
  lengths.push_back(lengths[edge]);
  for (Texts* labels : {&highways, &way_ids, &names}) labels->add_row(std::string(text_at(*labels, edge)));
  if (!speed_limits.empty()) speed_limits.push_back(speed_limits[edge]);
  if (!access.empty()) access.push_back(access[edge]);
}

Network::Network(NetworkData data)
    : data_(std::move(data)),
      profile_(&profile_named({data_.profile.data(), data_.profile.size()})),
      map_edge_count_(count_map_edges(data_)) {
  if (!fits_together(data_)) throw InputError("the network is damaged: its arrays do not fit together");
  parallel_tasks(2, [&](std::size_t task) {
    if (task == 0) return link_edges();
    edge_ids_ = Vocabulary(data_.edge_ids);
  });
  describe_edges();
  mark_corrections();
}

void Network::mark_corrections() {
  corrected_turns_.resize(turn_count());
  for (std::size_t i = predecessors_.offsets[map_edge_count_]; i < turn_count(); ++i)
    corrected_turns_[predecessor_turns_[i]] = 1;
  for (const Correction& correction : corrections()) {
    if (correction.edge != kNoEdge) continue;
    if (const auto turn = find_turn(correction.from, correction.to)) corrected_turns_[*turn] = 1;
  }
}

void Network::describe_edges() {
  bearings_.resize(edge_count());
  road_classes_.resize(edge_count());
  u_turns_.resize(turn_count());
  parallel_for(edge_count(), kEdgeGrain, [&](Part part) {
    for (Index edge = part.begin; edge < part.end; ++edge) {
      for (std::size_t turn = successors_.offsets[edge]; turn < successors_.offsets[edge + 1]; ++turn)
        u_turns_[turn] = is_u_turn(edge, successors_.values[turn]);
      const bool as_before = edge > part.begin && highway(edge) == highway(edge - 1);
      road_classes_[edge] = as_before ? road_classes_[edge - 1] : classify(highway(edge));
      if (!has_geometry()) continue;
      const auto points = shape(edge);
      bearings_[edge].start = bearing(points.front(), next_place(points.begin(), points.end()));
      bearings_[edge].end = bearing(next_place(points.rbegin(), points.rend()), points.back());
    }
  });
}

void Network::link_edges() {
  group_into(leaving_, node_count(), [&](const auto& put) {
    for (Index edge = 0; edge < edge_count(); ++edge) put(from_node(edge), edge);
  });
  std::size_t turns = 0;
  for (const Index node : data_.to_nodes) turns += leaving_[node].size();
  if (turns > kMostTurns) {
    throw InputError("the network has {} turns and the limit is {}; check its node columns", turns,
                     kMostTurns);
  }

  std::ranges::sort(data_.forbidden_turns);
  successors_.values.reserve(turns);
  successors_.offsets.reserve(edge_count() + 1);
  auto forbidden = data_.forbidden_turns.begin();
  const auto none_left = data_.forbidden_turns.end();
  for (Index edge = 0; edge < edge_count(); ++edge) {
    for (const Index next : leaving_[to_node(edge)]) {
      // Turns come in the order in which the forbidden ones are sorted.
      while (forbidden != none_left && *forbidden < Turn{edge, next}) ++forbidden;
      if (forbidden == none_left || *forbidden != Turn{edge, next}) successors_.values.push_back(next);
    }
    successors_.end_row();
  }

  group_into(predecessors_, edge_count(), [&](const auto& put) {
    for (Index edge = 0; edge < edge_count(); ++edge) {
      for (const Index next : successors_[edge]) put(next, edge);
    }
  });
  predecessor_turns_.resize(turn_count());
  std::vector<std::size_t> cursors = predecessors_.offsets;
  for (Index turn = 0; turn < turn_count(); ++turn)
    predecessor_turns_[cursors[successors_.values[turn]]++] = turn;
}

const std::string& Network::fingerprint() const { return derived<Fingerprint>().text; }

double Network::length(std::span<const Index> route) const {
  double sum = 0;
  for (const Index edge : route) sum += length(edge);
  return sum;
}

std::optional<Index> Network::find_turn(Index from, Index to) const {
  const auto next = successors_[from];
  const auto found = std::ranges::lower_bound(next, to);
  if (found == next.end() || *found != to) return std::nullopt;
  return static_cast<Index>(successors_.offsets[from] + (found - next.begin()));
}

bool Network::is_u_turn(Index from, Index to) const {
  if (from == to || to_node(from) != from_node(to) || from_node(from) != to_node(to)) return false;
  if (!has_geometry()) return true;
  const auto there = shape(from), back = shape(to);
  return std::equal(there.begin(), there.end(), back.rbegin(), back.rend());
}

}  // namespace onward
