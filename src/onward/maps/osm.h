#pragma once

#include <string>

#include "onward/network/folder.h"

namespace onward {

enum class OsmFormat : std::uint8_t { kPbf, kXml };  // XML may be compressed.

// The roads that are open to cars, cut at junctions. Edges are numbered from 0 in the order of the ways'
// ids, so the same data gives the same ids in any format.
LoadedNetwork read_osm(const std::string& path, OsmFormat format);

}  // namespace onward
