#pragma once

#include <string>

#include "onward/network/folder.h"

namespace onward {

// The roads that are open to cars, cut at junctions. Edges are numbered from 0 in the order of the ways'
// ids, so the same data gives the same ids in any format. `format` is "pbf", "osm", or "osm.gz" for any
// compression.
LoadedNetwork read_osm(const std::string& path, const std::string& format);

}  // namespace onward
