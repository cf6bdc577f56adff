#include "onward/network/builder.h"

#include <algorithm>
#include <limits>
#include <numeric>

#include "onward/base/error.h"

namespace onward {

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

void NetworkBuilder::add_shape(const EdgeRecord& edge) {
  if (edge.shape.size() < 2) {
    data_.shapes.add_row(std::vector{place_of(edge.from_node), place_of(edge.to_node)});
  } else {
    data_.shapes.add_row(edge.shape);
  }
  const auto shape = data_.shapes[data_.shapes.size() - 1];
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
  if (has_shape) add_shape(edge);
  data_.lengths.push_back(edge.length ? *edge.length : has_shape ? line_length(data_.shapes[index]) : 1);
  data_.from_nodes.push_back(node_ids_.add(edge.from_node));
  data_.to_nodes.push_back(node_ids_.add(edge.to_node));
  data_.highways.add_row(edge.highway);
  data_.way_ids.add_row(edge.way_id);
  data_.names.add_row(edge.name);
  return index;
}

bool NetworkBuilder::replace_lengths_unless_metres() {
  std::vector<float> measured(data_.shapes.size());
  for (Index edge = 0; edge < measured.size(); ++edge) measured[edge] = line_length(data_.shapes[edge]);
  const double given = std::accumulate(data_.lengths.begin(), data_.lengths.end(), 0.0),
               straight = std::accumulate(measured.begin(), measured.end(), 0.0);
  // Bends make roads longer than the lines between their nodes, but not as much as feet would.
  if (straight == 0 || (given > 0.9 * straight && given < 3 * straight)) return false;
  data_.lengths = std::move(measured);
  return true;
}

Network NetworkBuilder::build() && {
  data_.edge_ids = edge_ids_.ids();
  data_.node_ids = node_ids_.ids();
  return Network(std::move(data_));
}

}  // namespace onward
