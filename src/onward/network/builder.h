#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "onward/network/flow.h"
#include "onward/network/profile.h"

namespace onward {

// An edge as a source describes it. Only the three ids are required.
struct EdgeRecord {
  std::string_view id{}, from_node{}, to_node{};
  std::span<const LonLat> shape{};  // Without one, the edge runs straight between its placed nodes.
  std::optional<double> length{};   // Without one, the length of the shape.
  std::string_view highway{}, way_id{}, name{};
  float speed_limit = 0;
  Access access = kAllVehicles;
};

// Collects a NetworkData. Either every edge has geometry or none has.
class NetworkBuilder {
 public:
  explicit NetworkBuilder(const Profile& profile = kCar) {
    data_.profile = {profile.name.begin(), profile.name.end()};
  }

  // Nodes are placed before the edges that use them. Returns false if the node already lies elsewhere.
  bool place_node(std::string_view id, LonLat place);

  // Returns the edge's index. Throws an InputError that the caller prefixes with the place in its file.
  Index add_edge(const EdgeRecord& edge);
  std::optional<Index> find_edge(std::string_view id) const { return edge_ids_.find(id); }
  std::size_t edge_count() const { return edge_ids_.size(); }
  const Vocabulary& edge_ids() const { return edge_ids_; }

  // Keeps a road that the profile may not drive, if it is known where it runs. It needs no id.
  void add_closed(const EdgeRecord& road);

  void forbid(Turn turn) { data_.forbidden_turns.push_back(turn); }

  // For a source that lists a street once. Takes a flow for each edge, turns those round that run backward,
  // and gives each two-way street its other direction, as ID_r. Returns how many it added.
  std::size_t apply_flows(std::span<const Flow> flows);

  bool has_geometry() const { return !data_.shapes.empty(); }

  // For lengths of unknown unit. If they are not about those of the edges' shapes, they give way to those,
  // and this returns true.
  bool replace_lengths_unless_metres();
  // For lengths that the source calls metres. Throws an InputError if they cannot be.
  void check_metres(std::string_view column) const;

  Network build() &&;

 private:
  void add_shape(const EdgeRecord& edge, Jagged<LonLat>& shapes) const;
  void add_reverse(Index edge);
  double length_ratio() const;
  LonLat place_of(std::string_view node) const;

  NetworkData data_;
  Vocabulary edge_ids_, node_ids_, placed_ids_;
  std::vector<LonLat> places_;
};

}  // namespace onward
