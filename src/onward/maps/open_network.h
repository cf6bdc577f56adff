#pragma once

#include <string>

#include "onward/maps/folder.h"

namespace onward {

// Opens a network folder, a table of edges, OpenStreetMap (PBF, or XML in gzip, bzip2 or neither) or
// GraphML. The content tells which.
LoadedNetwork open_network(const std::string& path);

}  // namespace onward
