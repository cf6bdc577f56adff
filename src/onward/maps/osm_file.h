#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "onward/geo/geo.h"
#include "onward/maps/osm.h"
#include "onward/maps/restrictions.h"
#include "onward/maps/road_rules.h"

namespace onward {

// The part of an OpenStreetMap file that concerns motor vehicles.
struct OsmRoads {
  struct Way {
    std::int64_t id;
    Directions directions;
    std::string highway, name;
    std::vector<std::int64_t> nodes;
  };

  struct Node {
    std::int64_t id;
    std::optional<LonLat> place = {};  // None if the extract was clipped before it.
    std::uint32_t version = 0;
    bool shared = false;    // Ways that some vehicle may drive pass it more than once.
    bool junction = false;  // Likewise for all ways.
    Access stopped = 0;     // By a barrier.
  };

  // The position in `nodes` of the first whose id is not less.
  std::size_t find_node(std::int64_t id) const;

  std::vector<Way> ways;                  // By id.
  std::vector<Node> nodes;                // Those of the ways, by id.
  std::vector<Restriction> restrictions;  // Those that bind the vehicle.
};

// Reads the file twice, so that only the nodes of roads are held. Of several versions, the newest counts.
OsmRoads read_osm_roads(const std::string& path, OsmFormat format, Access vehicle);

}  // namespace onward
