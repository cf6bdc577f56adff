#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "onward/base/vocabulary.h"

// Edges from OpenStreetMap are named after the stretch of road that they are, and not after their place in a
// list. So an id means the same in every version of a map that has it.
namespace onward {

// Such as "w4256117_9c0e51a7": the way's id, and a hash of what tells the edge from the way's others. Whole
// node ids would make files of trips almost twice as large. In the rare case that the id is taken, it is the
// next free one.
std::string osm_edge_id(std::string_view way_id, std::uint64_t hash, const Vocabulary& taken);

bool is_osm_edge_id(std::string_view id);

}  // namespace onward
