#include "onward/network/amendment.h"

#include <algorithm>
#include <utility>

#include "onward/base/hash.h"
#include "onward/network/osm_ids.h"

namespace onward {
namespace {

using Kind = Correction::Kind;

std::string node_id(const Network& network, Index node) {
  return std::string(text_at(network.data().node_ids, node));
}

Amendment copy_of(const Network& network, Index edge, Correction correction) {
  return {correction,
          node_id(network, network.from_node(edge)),
          node_id(network, network.to_node(edge)),
          {network.shape(edge).begin(), network.shape(edge).end()},
          std::string(network.highway(edge)),
          std::string(network.way_id(edge)),
          std::string(network.name(edge)),
          network.speed_limit(edge)};
}

void turn_round(Amendment& road) {
  std::swap(road.from_node, road.to_node);
  std::ranges::reverse(road.shape);
}

template <class T>
void keep_rows(Jagged<T>& rows, std::size_t count) {
  rows.offsets.resize(std::min(rows.offsets.size(), count + 1));
  rows.values.resize(rows.offsets.back());
}

template <class T>
void keep_rows(std::vector<T>& rows, std::size_t count) {
  rows.resize(std::min(rows.size(), count));
}

NetworkData map_of(const Network& network) {
  NetworkData data = network.data();
  for (const Correction& correction : std::exchange(data.corrections, {})) {
    if (correction.kind == Kind::kForbiddenTurn)
      data.forbidden_turns.push_back({correction.from, correction.to});
  }
  const auto keep = [&](auto&... arrays) { (keep_rows(arrays, network.map_edge_count()), ...); };
  keep(data.edge_ids, data.from_nodes, data.to_nodes, data.lengths, data.shapes, data.highways, data.way_ids,
       data.names, data.speed_limits, data.access);
  if (!data.from_nodes.empty())
    keep_rows(data.node_ids,
              1 + std::max(std::ranges::max(data.from_nodes), std::ranges::max(data.to_nodes)));
  return data;
}

// The map's edges that pass through a place between their ends, or just kNoEdge if none does or it is a node.
std::vector<NearbyEdge> edges_through(const Network& network, LonLat place) {
  std::vector<NearbyEdge> found;
  network.derived<EdgeIndex>().within(place, 0.1, found);
  std::erase_if(found, [&](const NearbyEdge& near) { return network.is_correction(near.edge); });
  const auto ends_there = [&](const NearbyEdge& near) {
    return network.start(near.edge) == place || network.end(near.edge) == place;
  };
  if (found.empty() || std::ranges::any_of(found, ends_there)) return {{kNoEdge}};
  return found;
}

}  // namespace

std::uint64_t Amendment::hash() const {
  return hash_of(shape, hash_of(from_node, hash_of(to_node, hash_of(way_id))));
}

std::vector<Amendment> amendments_of(const Network& network) {
  std::vector<Amendment> amendments;
  for (const Correction& correction : network.corrections())
    amendments.push_back(correction.edge == kNoEdge ? Amendment{correction}
                                                    : copy_of(network, correction.edge, correction));
  return amendments;
}

NetworkData amended(const Network& network, std::span<const Amendment> amendments) {
  NetworkData data = map_of(network);
  Vocabulary edge_ids(std::move(data.edge_ids)), node_ids(std::move(data.node_ids));
  std::vector<Turn> opened;
  for (const Amendment& road : amendments) {
    Correction& correction = data.corrections.emplace_back(road.correction);
    if (correction.kind == Kind::kForbiddenTurn) {
      opened.push_back({correction.from, correction.to});
      continue;
    }
    const bool is_osm_way =
        !road.way_id.empty() && road.way_id.find_first_not_of("-0123456789") == std::string::npos;
    correction.edge = edge_ids.add(osm_edge_id(is_osm_way ? road.way_id : "0", road.hash(), edge_ids));
    data.from_nodes.push_back(node_ids.add(road.from_node));
    data.to_nodes.push_back(node_ids.add(road.to_node));
    data.lengths.push_back(line_length(road.shape));
    data.shapes.add_row(road.shape);
    data.highways.add_row(road.highway);
    data.way_ids.add_row(road.way_id);
    data.names.add_row(road.name);
    if (!data.speed_limits.empty()) data.speed_limits.push_back(road.speed_limit);
    if (!data.access.empty()) data.access.push_back(0);
  }
  std::ranges::sort(opened);
  std::erase_if(data.forbidden_turns, [&](Turn turn) { return std::ranges::binary_search(opened, turn); });
  data.edge_ids = edge_ids.ids();
  data.node_ids = node_ids.ids();
  return data;
}

Amendment reversal_of(const Network& network, Index edge) {
  Amendment road = copy_of(network, edge, {Kind::kReversedOneWay, kNoEdge, edge, edge});
  turn_round(road);
  return road;
}

void lead_in(const Network& network, Index edge, float along, Amendment& road) {
  const std::vector<LonLat> part = network.derived<EdgeIndex>().part_of(edge, 0, along);
  road.shape.insert(road.shape.begin(), part.begin(), part.end());
  road.from_node = node_id(network, network.from_node(edge));
  road.correction.from = edge;
}

void lead_out(const Network& network, Index edge, float along, Amendment& road) {
  const EdgeIndex& index = network.derived<EdgeIndex>();
  const std::vector<LonLat> part = index.part_of(edge, along, index.shape_length(edge));
  road.shape.insert(road.shape.end(), part.begin(), part.end());
  road.to_node = node_id(network, network.to_node(edge));
  road.correction.to = edge;
}

std::vector<Amendment> openings_of(const Network& network, std::span<const Index> closed_roads) {
  const ClosedRoads& closed = network.data().closed;
  std::vector<Amendment> openings;
  for (const Index i : closed_roads) {
    const auto text = [&](const Texts& texts) { return std::string(text_at(texts, i)); };
    Amendment road{{Kind::kClosedRoad},   text(closed.from_nodes),
                   text(closed.to_nodes), {closed.shapes[i].begin(), closed.shapes[i].end()},
                   text(closed.highways), text(closed.way_ids),
                   text(closed.names)};
    for (int direction = 0; direction < 2; ++direction, turn_round(road)) {
      for (const NearbyEdge& from : edges_through(network, road.shape.front())) {
        for (const NearbyEdge& to : edges_through(network, road.shape.back())) {
          Amendment& opening = openings.emplace_back(road);
          if (from.edge != kNoEdge) lead_in(network, from.edge, from.along, opening);
          if (to.edge != kNoEdge) lead_out(network, to.edge, to.along, opening);
        }
      }
    }
  }
  return openings;
}

}  // namespace onward
