#pragma once

#include <compare>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "onward/base/jagged.h"
#include "onward/base/json.h"
#include "onward/base/vocabulary.h"
#include "onward/geo/geo.h"
#include "onward/network/access.h"
#include "onward/network/derived.h"

namespace onward {

constexpr Index kNoEdge = ~Index{0};
// The cost of a path that does not exist.
constexpr float kUnreached = std::numeric_limits<float>::infinity();

// The fewest edges that are worth a thread, in a pass over a network.
constexpr std::size_t kEdgeGrain = 4096;

// The step from an edge to one that leaves its end.
struct Turn {
  Index from = 0, to = 0;
  auto operator<=>(const Turn&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm.
};

// From the largest road to the smallest. A ramp counts with its road.
enum class RoadClass : std::uint8_t { kMotorway, kTrunk, kPrimary, kSecondary, kTertiary, kLocal, kService };
constexpr std::size_t kRoadClassCount = 7;

struct Profile;

// Something that a fleet's traces show to be drivable, though the map does not allow it.
struct Correction {
  // NOLINTNEXTLINE(performance-enum-size): files hold the bytes of a Correction, so it has no padding.
  enum class Kind : std::uint32_t { kReversedOneWay, kClosedRoad, kMissingLink, kForbiddenTurn };

  Kind kind = Kind::kReversedOneWay;
  Index edge = kNoEdge;  // The edge that it adds. A turn adds none.
  // The map's edges that it rests on, if any: the one that it reverses, or those that it leaves and joins.
  Index from = kNoEdge, to = kNoEdge;
  // Those whose fixes no legal route explains. With none it is only a guess, which the matcher avoids.
  std::uint32_t trips = 0, vehicles = 0;
};

// Where many traces fit neither the map nor its corrections.
struct TroubleSpot {
  LonLat place;
  std::uint32_t trips = 0, vehicles = 0;
};

// The roads that the profile may drive in neither direction. Traces may show that one is open.
struct ClosedRoads {
  Texts from_nodes, to_nodes, highways, way_ids, names;
  Jagged<LonLat> shapes;

  std::size_t size() const { return shapes.size(); }
};

// All that defines a network, as flat arrays. Unless noted, each has one entry for each edge.
struct NetworkData {
  Texts edge_ids;
  Texts node_ids;  // One for each node.
  std::vector<Index> from_nodes, to_nodes;
  std::vector<float> lengths;  // Metres, or 1 where the source has neither lengths nor geometry.
  Jagged<LonLat> shapes;       // Two points or more for each edge. No rows without geometry.
  Texts highways, way_ids, names;
  std::vector<Turn> forbidden_turns;  // Any number.
  // These two are empty if the source says nothing.
  std::vector<float> speed_limits;  // Km/h, or 0 where it is not known.
  std::vector<Access> access;

  std::vector<char> profile;  // Its name, or empty for the car.
  ClosedRoads closed;
  // Their edges are the last, in this order. The turns that they open are not among forbidden_turns.
  std::vector<Correction> corrections;
  std::vector<TroubleSpot> trouble_spots;

  // Appends the length, labels and signs of one of the edges, for another on the same road.
  void repeat_road_of(Index edge);
};

// Calls `visit(name, array)` on each std::vector of a NetworkData, const or not: all that a file stores.
// `visit_optional` gets those that older files lack.
template <class Data, class Visit, class VisitOptional>
void for_each_array(Data& data, const Visit& visit, const VisitOptional& visit_optional) {
  const auto jagged = [&](const std::string& name, auto& rows) {
    visit(name + ".values", rows.values);
    visit(name + ".offsets", rows.offsets);
  };
  jagged("edge_ids", data.edge_ids);
  jagged("node_ids", data.node_ids);
  visit(std::string("from_nodes"), data.from_nodes);
  visit(std::string("to_nodes"), data.to_nodes);
  visit(std::string("lengths"), data.lengths);
  jagged("shapes", data.shapes);
  jagged("highways", data.highways);
  jagged("way_ids", data.way_ids);
  jagged("names", data.names);
  visit(std::string("forbidden_turns"), data.forbidden_turns);
  visit_optional(std::string("speed_limits"), data.speed_limits);
  visit_optional(std::string("access"), data.access);
  visit_optional(std::string("profile"), data.profile);
  visit_optional(std::string("corrections"), data.corrections);
  visit_optional(std::string("trouble_spots"), data.trouble_spots);
  const auto closed = [&](const std::string& name, auto& rows) {
    visit_optional("closed." + name + ".values", rows.values);
    visit_optional("closed." + name + ".offsets", rows.offsets);
  };
  closed("from_nodes", data.closed.from_nodes);
  closed("to_nodes", data.closed.to_nodes);
  closed("highways", data.closed.highways);
  closed("way_ids", data.closed.way_ids);
  closed("names", data.closed.names);
  closed("shapes", data.closed.shapes);
}

// An immutable directed graph whose edges are the states of a trip.
class Network {
 public:
  // Throws an InputError if the arrays do not fit together, as those of a damaged file may not.
  explicit Network(NetworkData data);

  const NetworkData& data() const { return data_; }
  std::size_t edge_count() const { return data_.from_nodes.size(); }
  std::size_t node_count() const { return data_.node_ids.size(); }
  const Vocabulary& edge_ids() const { return edge_ids_; }

  // Names this version of the map. It depends on which nodes each edge id joins, and not on their order or
  // on corrections.
  const std::string& fingerprint() const;

  // The kind of vehicle that the map was read for.
  const Profile& profile() const { return *profile_; }

  // The map's own edges come first, and keep their numbers whatever is corrected.
  std::size_t map_edge_count() const { return map_edge_count_; }
  std::span<const Correction> corrections() const { return data_.corrections; }
  bool is_correction(Index edge) const { return edge >= map_edge_count_; }
  // Whether a correction opened the turn with this number, or added the edge that it leads onto.
  bool is_corrected_turn(Index turn) const { return corrected_turns_[turn] != 0; }

  // What only some work needs, such as an EdgeIndex. It is built once, by the first thread that asks.
  template <class T>
  const T& derived() const {
    return derived_.get<T>(*this);
  }

  Index from_node(Index edge) const { return data_.from_nodes[edge]; }
  Index to_node(Index edge) const { return data_.to_nodes[edge]; }
  float length(Index edge) const { return data_.lengths[edge]; }
  double length(std::span<const Index> route) const;
  RoadClass road_class(Index edge) const { return road_classes_[edge]; }
  std::string_view highway(Index edge) const { return text_at(data_.highways, edge); }
  std::string_view way_id(Index edge) const { return text_at(data_.way_ids, edge); }
  std::string_view name(Index edge) const { return text_at(data_.names, edge); }
  float speed_limit(Index edge) const { return data_.speed_limits.empty() ? 0 : data_.speed_limits[edge]; }
  Access access(Index edge) const { return data_.access.empty() ? kAllVehicles : data_.access[edge]; }

  // The legal next and previous edges of each edge, ascending. U-turns are legal unless forbidden.
  // A legal turn's number is its position in successors().values, so costs of turns fit in a flat array.
  const Jagged<Index>& successors() const { return successors_; }
  const Jagged<Index>& predecessors() const { return predecessors_; }
  std::size_t turn_count() const { return successors_.values.size(); }
  // The turn number of each entry of predecessors().values.
  std::span<const Index> predecessor_turns() const { return predecessor_turns_; }
  std::optional<Index> find_turn(Index from, Index to) const;

  // For each node, every edge that leaves it, whether a turn onto it is legal or not.
  const Jagged<Index>& leaving() const { return leaving_; }
  // Whether `to` is the same stretch of road as `from`, driven the other way.
  bool is_u_turn(Index from, Index to) const;
  // The same for each legal turn, by its number.
  std::span<const std::uint8_t> u_turns() const { return u_turns_; }

  bool has_geometry() const { return !data_.shapes.empty(); }

  // These need geometry.
  std::span<const LonLat> shape(Index edge) const { return data_.shapes[edge]; }
  LonLat start(Index edge) const { return shape(edge).front(); }
  LonLat end(Index edge) const { return shape(edge).back(); }

  // As bearing() and angle_between() give them. All are zero without geometry.
  float start_bearing(Index edge) const { return bearings_[edge].start; }
  float end_bearing(Index edge) const { return bearings_[edge].end; }
  float turn_angle(Index from, Index to) const { return angle_between(end_bearing(from), start_bearing(to)); }

 private:
  struct Bearings {
    float start = 0, end = 0;
  };

  void link_edges();
  void describe_edges();
  void mark_corrections();

  NetworkData data_;
  const Profile* profile_;
  std::size_t map_edge_count_;
  Vocabulary edge_ids_;
  Jagged<Index> leaving_, successors_, predecessors_;
  std::vector<Index> predecessor_turns_;
  std::vector<std::uint8_t> u_turns_, corrected_turns_;
  std::vector<RoadClass> road_classes_;
  std::vector<Bearings> bearings_;
  mutable Derived derived_;
};

// The network's size, and how much of it is cut off from its largest part.
Json describe(const Network& network);

}  // namespace onward
