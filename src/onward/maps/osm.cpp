#include "onward/maps/osm.h"

#include <algorithm>
#include <array>
#include <utility>

#include "onward/base/error.h"
#include "onward/base/hash.h"
#include "onward/maps/osm_file.h"
#include "onward/network/builder.h"
#include "onward/network/osm_ids.h"

namespace onward {
namespace {

bool meets_itself(std::vector<std::int64_t> nodes) {
  std::ranges::sort(nodes);
  return std::ranges::adjacent_find(nodes) != nodes.end();
}

// Cuts one way into edges.
class WayCutter {
 public:
  WayCutter(const OsmRoads::Way& way, Access vehicle, NetworkBuilder& builder)
      : way_(way),
        way_id_(std::to_string(way.id)),
        is_ring_(meets_itself(way.nodes)),
        vehicle_(vehicle),
        builder_(builder) {}

  bool is_open() const { return (way_.directions.access() & vehicle_) != 0; }

  // Returns whether the extract holds all of the way.
  bool cut(const OsmRoads& roads) {
    bool whole = true;
    for (const std::int64_t id : way_.nodes) {
      const OsmRoads::Node& node = roads.nodes[roads.find_node(id)];
      if (!node.place) {
        end_stretch();
        whole = false;
        continue;
      }
      pass(node);
      if (is_open() ? !node.shared && node.stopped == 0 : !node.junction) continue;
      end_stretch();
      pass(node);
    }
    end_stretch();
    return whole;
  }

 private:
  void pass(const OsmRoads::Node& node) {
    nodes_.push_back(node.id);
    shape_.push_back(*node.place);
  }

  void end_stretch() {
    if (nodes_.size() > 1 && !is_open()) {
      builder_.add_closed({"", std::to_string(nodes_.front()), std::to_string(nodes_.back()), shape_,
                           std::nullopt, way_.highway, way_id_, way_.name});
    }
    for (const Signs& signs : {way_.directions.forward, way_.directions.backward}) {
      if (nodes_.size() > 1 && (signs.access & vehicle_) != 0) add_edge(signs);
      std::ranges::reverse(nodes_);
      std::ranges::reverse(shape_);
    }
    nodes_.clear();
    shape_.clear();
  }

  // An id holds both ends, so a stretch that grows or shrinks gets a new one. The nodes between are left out,
  // as mappers often add some, but on a ring it takes the second to tell which way round an edge goes.
  void add_edge(Signs signs) {
    const std::array<std::int64_t, 3> key{nodes_.front(), nodes_.back(), is_ring_ ? nodes_[1] : 0};
    builder_.add_edge({osm_edge_id(way_id_, hash_of(key), builder_.edge_ids()),
                       std::to_string(nodes_.front()), std::to_string(nodes_.back()), shape_, std::nullopt,
                       way_.highway, way_id_, way_.name, signs.speed_limit, signs.access});
  }

  const OsmRoads::Way& way_;
  std::string way_id_;
  bool is_ring_;
  Access vehicle_;
  NetworkBuilder& builder_;
  std::vector<std::int64_t> nodes_;  // Of the stretch so far.
  std::vector<LonLat> shape_;
};

}  // namespace

LoadedNetwork read_osm(const std::string& path, OsmFormat format, const Profile& profile) {
  const OsmRoads roads = read_osm_roads(path, format, profile.vehicle);
  NetworkBuilder builder(profile);
  std::size_t clipped = 0;
  for (const OsmRoads::Way& way : roads.ways) {
    WayCutter cutter(way, profile.vehicle, builder);
    if (!cutter.cut(roads) && cutter.is_open()) ++clipped;
  }
  if (builder.edge_count() == 0) {
    throw InputError("{} has no road open to {}s; the extract must hold highways and their nodes", path,
                     profile.name);
  }
  Vocabulary barriers;
  for (const OsmRoads::Node& node : roads.nodes) {
    if ((node.stopped & profile.vehicle) != 0) barriers.add(std::to_string(node.id));
  }
  auto [network, applied] = restrict_turns(std::move(builder).build(), roads.restrictions, barriers);

  LoadedNetwork loaded{std::move(network)};
  if (clipped > 0)
    loaded.notes.push_back(fmt::format("{} roads leave the extract; their parts inside are used", clipped));
  if (applied < roads.restrictions.size()) {
    loaded.notes.push_back(fmt::format(
        "{} of {} turn restrictions are ambiguous, or name no turn between drivable roads of the extract",
        roads.restrictions.size() - applied, roads.restrictions.size()));
  }
  return loaded;
}

}  // namespace onward
