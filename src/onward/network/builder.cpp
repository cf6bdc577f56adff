#include "onward/network/builder.h"

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

#include "onward/base/error.h"

namespace onward {
namespace {

// Bends make roads longer than the lines between their nodes, but not as much as feet would.
constexpr double kMostWinding = 3;

}  // namespace

bool NetworkBuilder::place_node(std::string_view id, LonLat place) {
  const Index node = placed_ids_.add(id);
  if (node == places_.size()) places_.push_back(place);
  return places_[node] == place;
}

LonLat NetworkBuilder::place_of(std::string_view node) const {
  const auto found = placed_ids_.find(node);
  if (!found) throw InputError("node \"{}\" has no coordinates; add it to the nodes", node);
  return places_[*found];
}

void NetworkBuilder::add_shape(const EdgeRecord& edge, Jagged<LonLat>& shapes) const {
  if (edge.shape.size() < 2) {
    shapes.add_row(std::vector{place_of(edge.from_node), place_of(edge.to_node)});
  } else {
    shapes.add_row(edge.shape);
  }
  const auto shape = shapes[shapes.size() - 1];
  for (const LonLat point : shape) {
    if (!in_degrees(point)) throw InputError("{}", why_not_degrees(point));
  }
  // Some tools give both directions of a road the same line.
  if (const auto from = placed_ids_.find(edge.from_node)) {
    const LocalPlane plane(places_[*from]);
    if (plane(shape.back()).length() < plane(shape.front()).length()) std::ranges::reverse(shape);
  }
}

Index NetworkBuilder::add_edge(const EdgeRecord& edge) {
  const Index index = edge_count();
  if (edge.id.empty() || edge.id.find_first_of(" \t\r\n,") != std::string_view::npos) {
    throw InputError("edge id \"{}\" is empty or holds a space or comma, which separate a trip's edges",
                     edge.id);
  }
  if (edge.from_node.empty() || edge.to_node.empty()) throw InputError("edge {} lacks a node id", edge.id);
  if (edge.length && !(*edge.length >= 0 && *edge.length <= std::numeric_limits<float>::max())) {
    throw InputError("edge {} has length {}; give metres, from 0 up", edge.id, *edge.length);
  }
  if (edge_ids_.add(edge.id) != index) throw InputError("edge id {} is used twice", edge.id);

  const bool has_shape = edge.shape.size() >= 2 || !places_.empty();
  if (index > 0 && has_shape == data_.shapes.empty()) {
    throw InputError("edge {} has {} geometry, unlike those before it; give the nodes' coordinates", edge.id,
                     has_shape ? "a" : "no");
  }
  if (has_shape) add_shape(edge, data_.shapes);
  data_.lengths.push_back(edge.length ? *edge.length : has_shape ? line_length(data_.shapes[index]) : 1);
  data_.from_nodes.push_back(node_ids_.add(edge.from_node));
  data_.to_nodes.push_back(node_ids_.add(edge.to_node));
  data_.highways.add_row(edge.highway);
  data_.way_ids.add_row(edge.way_id);
  data_.names.add_row(edge.name);
  data_.speed_limits.push_back(edge.speed_limit);
  data_.access.push_back(edge.access);
  return index;
}

void NetworkBuilder::add_closed(const EdgeRecord& road) {
  const bool is_placed = road.shape.size() >= 2
                             ? std::ranges::all_of(road.shape, in_degrees)
                             : placed_ids_.find(road.from_node) && placed_ids_.find(road.to_node);
  if (!is_placed || road.from_node.empty() || road.to_node.empty()) return;
  ClosedRoads& closed = data_.closed;
  add_shape(road, closed.shapes);
  closed.from_nodes.add_row(road.from_node);
  closed.to_nodes.add_row(road.to_node);
  closed.highways.add_row(road.highway);
  closed.way_ids.add_row(road.way_id);
  closed.names.add_row(road.name);
}

void NetworkBuilder::add_reverse(Index edge) {
  std::string id = fmt::format("{}_r", edge_ids_[edge]);
  while (edge_ids_.find(id)) id += 'r';
  edge_ids_.add(id);
  data_.from_nodes.push_back(data_.to_nodes[edge]);
  data_.to_nodes.push_back(data_.from_nodes[edge]);
  data_.repeat_road_of(edge);
  if (has_geometry())
    data_.shapes.add_row(std::vector(data_.shapes[edge].rbegin(), data_.shapes[edge].rend()));
}

std::size_t NetworkBuilder::apply_flows(std::span<const Flow> flows) {
  const auto ends = [&](Index edge) { return std::pair(data_.from_nodes[edge], data_.to_nodes[edge]); };
  std::vector<Index> by_ends(flows.size());
  std::iota(by_ends.begin(), by_ends.end(), 0);
  std::ranges::sort(by_ends, {}, ends);
  const auto has_opposite = [&](Index edge, bool of_same_shape) {
    const std::pair back(data_.to_nodes[edge], data_.from_nodes[edge]);
    const auto first = std::ranges::lower_bound(by_ends, back, {}, ends);
    return std::any_of(first, std::ranges::upper_bound(by_ends, back, {}, ends), [&](Index other) {
      return other != edge && (!of_same_shape || !has_geometry() ||
                               std::equal(data_.shapes[edge].begin(), data_.shapes[edge].end(),
                                          data_.shapes[other].rbegin(), data_.shapes[other].rend()));
    });
  };
  std::vector<Index> two_way;
  for (Index edge = 0; edge < flows.size(); ++edge) {
    if (flows[edge] == Flow::kBoth || flows[edge] == Flow::kUntagged) two_way.push_back(edge);
  }
  // OSMnx, among others, has a row for each direction and keeps `oneway` only as a label.
  const bool directed =
      2 * std::ranges::count_if(two_way, [&](Index edge) { return has_opposite(edge, false); }) >
      std::ssize(two_way);
  std::erase_if(two_way, [&](Index edge) {
    return (directed && flows[edge] == Flow::kUntagged) || has_opposite(edge, !directed);
  });
  for (const Index edge : two_way) add_reverse(edge);
  for (Index edge = 0; edge < flows.size() && !directed; ++edge) {
    if (flows[edge] != Flow::kBackward) continue;
    std::swap(data_.from_nodes[edge], data_.to_nodes[edge]);
    if (has_geometry()) std::ranges::reverse(data_.shapes[edge]);
  }
  return two_way.size();
}

// The median of an edge's length over that of its shape.
double NetworkBuilder::length_ratio() const {
  std::vector<float> ratios;
  for (Index edge = 0; edge < data_.shapes.size(); ++edge) {
    if (const double measured = line_length(data_.shapes[edge]); measured > 0)
      ratios.push_back(data_.lengths[edge] / measured);
  }
  if (ratios.empty()) return 1;
  std::ranges::nth_element(ratios, ratios.begin() + ratios.size() / 2);
  return ratios[ratios.size() / 2];
}

bool NetworkBuilder::replace_lengths_unless_metres() {
  if (const double ratio = length_ratio(); ratio > 0.9 && ratio < kMostWinding) return false;
  for (Index edge = 0; edge < edge_count(); ++edge) data_.lengths[edge] = line_length(data_.shapes[edge]);
  return true;
}

void NetworkBuilder::check_metres(std::string_view column) const {
  const double ratio = length_ratio();
  if (ratio > 1 / kMostWinding && ratio < kMostWinding) return;
  throw InputError(
      "{} is {:.3g} times what the coordinates give, so it is not in metres{}; convert it, or remove it to "
      "have the lengths measured",
      column, ratio, ratio > 1 && ratio < 4 ? " but probably in feet" : "");
}

Network NetworkBuilder::build() && {
  data_.edge_ids = edge_ids_.ids();
  data_.node_ids = node_ids_.ids();
  if (std::ranges::count(data_.speed_limits, 0.0f) == std::ssize(data_.lengths)) data_.speed_limits = {};
  if (std::ranges::count(data_.access, kAllVehicles) == std::ssize(data_.lengths)) data_.access = {};
  return Network(std::move(data_));
}

}  // namespace onward
