#include "onward/network/edge_map.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "onward/base/hash.h"
#include "onward/network/amendment.h"

namespace onward {
namespace {

constexpr double kRedrawn = 8;  // Metres by which mappers may move a road.

std::string_view id_of_node(const Network& network, Index node) {
  return text_at(network.data().node_ids, node);
}

bool has_same_ends(const Network& old, Index was, const Network& now, Index edge) {
  if (old.has_geometry() && now.has_geometry() &&
      (old.start(was) != now.start(edge) || old.end(was) != now.end(edge))) {
    const double moved =
        std::max(distance(old.start(was), now.start(edge)), distance(old.end(was), now.end(edge)));
    return moved < std::min<double>(kRedrawn, old.length(was) / 2);
  }
  return (old.has_geometry() && now.has_geometry()) ||
         (id_of_node(old, old.from_node(was)) == id_of_node(now, now.from_node(edge)) &&
          id_of_node(old, old.to_node(was)) == id_of_node(now, now.to_node(edge)));
}

// The nearest edge that runs from one place to the other and has no origin yet, or kNoEdge.
Index edge_along(const Network& now, LonLat from, LonLat to, std::span<const Index> origins) {
  const EdgeIndex& index = now.derived<EdgeIndex>();
  for (const NearbyEdge& near : index.nearest(towards(from, to, 0.5), kRedrawn, kRedrawn)) {
    if (origins[near.edge] != kNoEdge || near.distance > kRedrawn) continue;
    const float ahead =
        index.closest(near.edge, LocalPlane(to)).along - index.closest(near.edge, LocalPlane(from)).along;
    if (ahead > 0.5 * distance(from, to)) return near.edge;
  }
  return kNoEdge;
}

std::vector<Index> heirs_by_place(const Network& old, Index was, const Network& now,
                                  std::span<const Index> origins) {
  const EdgeIndex& index = old.derived<EdgeIndex>();
  const float length = index.shape_length(was);
  const int steps = std::min(static_cast<int>(length / 10) + 1, 1000);
  std::vector<Index> heirs;
  for (int step = 0; step < steps; ++step) {
    const auto place = [&](float share) { return index.place_at(was, length * (step + share) / steps); };
    const Index edge = edge_along(now, place(0.3F), place(0.7F), origins);
    if (edge != kNoEdge && (heirs.empty() || heirs.back() != edge)) heirs.push_back(edge);
  }
  return heirs;
}

std::vector<Index> heirs_by_nodes(const Network& old, Index was, const Network& now,
                                  const Vocabulary& nodes) {
  if (const auto from = nodes.find(id_of_node(old, old.from_node(was)))) {
    for (const Index edge : now.leaving()[*from]) {
      if (has_same_ends(old, was, now, edge)) return {edge};
    }
  }
  return {};
}

// Without an id, a way is whatever runs between the same two places.
std::uint64_t way_key(std::string_view way_id, std::span<const LonLat> shape) {
  return way_id.empty() ? hash_of(shape.first(1)) + hash_of(shape.last(1)) : hash_of(way_id);
}

// For each way, a hash of where it runs and who may drive it in which direction.
std::unordered_map<std::uint64_t, std::uint64_t> describe_ways(const Network& network) {
  std::unordered_map<std::uint64_t, std::uint64_t> ways;
  for (Index edge = 0; edge < network.map_edge_count(); ++edge) {
    ways[way_key(network.way_id(edge), network.shape(edge))] +=
        hash_of(network.shape(edge), hash_of(network.highway(edge), network.access(edge)));
  }
  const ClosedRoads& closed = network.data().closed;
  for (Index i = 0; i < closed.size(); ++i) {
    ways[way_key(text_at(closed.way_ids, i), closed.shapes[i])] +=
        hash_of(closed.shapes[i],
                hash_of(closed.from_nodes[i], hash_of(closed.to_nodes[i], hash_of(closed.highways[i]))));
  }
  return ways;
}

std::size_t map_edges_leaving(const Network& network, Index node) {
  return std::ranges::count_if(network.leaving()[node],
                               [&](Index edge) { return !network.is_correction(edge); });
}

class CorrectionMover {
 public:
  CorrectionMover(const Network& old, const Network& now)
      : old_(old), now_(now), edges_(old, now), old_ways_(describe_ways(old)), ways_(describe_ways(now)) {}

  // Restates it in the new map's edges and nodes. Returns false if it lapses.
  bool move(Amendment& amendment) const {
    Correction& correction = amendment.correction;
    if (correction.kind == Correction::Kind::kClosedRoad &&
        !is_unchanged(way_key(amendment.way_id, amendment.shape)))
      return false;
    const bool is_link = correction.kind == Correction::Kind::kMissingLink;
    if (!move_end(correction.from, amendment.from_node, is_link) ||
        !move_end(correction.to, amendment.to_node, is_link))
      return false;
    return correction.kind != Correction::Kind::kForbiddenTurn ||
           std::ranges::binary_search(now_.data().forbidden_turns, Turn{correction.from, correction.to});
  }

 private:
  bool is_unchanged(std::uint64_t way) const {
    return old_ways_.contains(way) && ways_.contains(way) && old_ways_.at(way) == ways_.at(way);
  }

  bool move_end(Index& edge, std::string& node, bool is_link) const {
    if (edge == kNoEdge) return true;
    if (!is_unchanged(way_key(old_.way_id(edge), old_.shape(edge))) || edges_.heirs(edge).size() != 1)
      return false;
    const bool at_start = node == id_of_node(old_, old_.from_node(edge));
    const Index was = at_start ? old_.from_node(edge) : old_.to_node(edge);
    edge = edges_.heirs(edge)[0];
    const Index junction = at_start ? now_.from_node(edge) : now_.to_node(edge);
    node = id_of_node(now_, junction);
    // A new road at a link's end may well be that link.
    return !now_.is_correction(edge) &&
           (!is_link || map_edges_leaving(old_, was) == map_edges_leaving(now_, junction));
  }

  const Network &old_, &now_;
  EdgeMap edges_;
  std::unordered_map<std::uint64_t, std::uint64_t> old_ways_, ways_;
};

}  // namespace

EdgeMap::EdgeMap(const Network& old, const Network& now) : origins_(now.edge_count(), kNoEdge) {
  std::vector<Index> same(old.edge_count(), kNoEdge);
  for (Index was = 0; was < old.edge_count(); ++was) {
    const auto edge = now.edge_ids().find(old.edge_ids()[was]);
    if (edge && has_same_ends(old, was, now, *edge)) origins_[same[was] = *edge] = was;
  }
  const bool by_place = old.has_geometry() && now.has_geometry();
  const Vocabulary nodes = by_place ? Vocabulary() : Vocabulary(now.data().node_ids);
  for (Index was = 0; was < old.edge_count(); ++was) {
    heirs_.add_row(same[was] != kNoEdge ? std::vector{same[was]}
                   : by_place           ? heirs_by_place(old, was, now, origins_)
                                        : heirs_by_nodes(old, was, now, nodes));
  }
  for (Index was = 0; was < old.edge_count(); ++was) {
    for (const Index edge : heirs_[was]) origins_[edge] = std::min(origins_[edge], was);
  }
}

NetworkData with_corrections_of(const Network& old, const Network& now) {
  if (old.corrections().empty() || !now.has_geometry()) return now.data();
  std::vector<Amendment> amendments = amendments_of(now);
  std::unordered_set<std::uint64_t> known;
  for (const Amendment& own : amendments) known.insert(own.hash());
  const CorrectionMover mover(old, now);
  for (Amendment& amendment : amendments_of(old)) {
    if (mover.move(amendment) && (amendment.shape.empty() || known.insert(amendment.hash()).second))
      amendments.push_back(std::move(amendment));
  }
  return amended(now, amendments);
}

}  // namespace onward
