#include "onward/maps/osm.h"

#include <algorithm>
#include <utility>

#include "onward/base/error.h"
#include "onward/maps/osm_file.h"
#include "onward/network/builder.h"

namespace onward {
namespace {

void add_stretch(const OsmRoads::Way& way, std::int64_t first, std::int64_t last, std::vector<LonLat> shape,
                 NetworkBuilder& builder) {
  if (shape.size() < 2) return;
  for (const bool open : {way.directions.forward, way.directions.backward}) {
    if (open) {
      builder.add_edge({std::to_string(builder.edge_count()), std::to_string(first), std::to_string(last),
                        shape, std::nullopt, way.highway, std::to_string(way.id), way.name});
    }
    std::swap(first, last);
    std::ranges::reverse(shape);
  }
}

// Returns whether the extract holds all of the way.
bool add_way(const OsmRoads& roads, const OsmRoads::Way& way, NetworkBuilder& builder) {
  bool whole = true;
  std::vector<LonLat> shape;
  std::int64_t first = 0, last = 0;
  for (const std::int64_t id : way.nodes) {
    const OsmRoads::Node& node = roads.nodes[roads.find_node(id)];
    if (!node.place) {
      add_stretch(way, first, last, std::exchange(shape, {}), builder);
      whole = false;
      continue;
    }
    if (shape.empty()) first = id;
    shape.push_back(*node.place);
    last = id;
    if (node.shared || node.barrier)
      add_stretch(way, std::exchange(first, id), last, std::exchange(shape, {*node.place}), builder);
  }
  add_stretch(way, first, last, shape, builder);
  return whole;
}

}  // namespace

LoadedNetwork read_osm(const std::string& path, OsmFormat format) {
  const OsmRoads roads = read_osm_roads(path, format);
  NetworkBuilder builder;
  std::size_t clipped = 0;
  for (const OsmRoads::Way& way : roads.ways) clipped += add_way(roads, way, builder) ? 0 : 1;
  if (builder.edge_count() == 0) {
    throw InputError("{} has no road open to cars; the extract must hold highways and their nodes", path);
  }
  Vocabulary barriers;
  for (const OsmRoads::Node& node : roads.nodes) {
    if (node.barrier) barriers.add(std::to_string(node.id));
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
