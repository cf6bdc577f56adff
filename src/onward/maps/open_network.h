#pragma once

#include <string>

#include "onward/maps/folder.h"

namespace onward {

// Opens a network folder, a table of edges, OpenStreetMap (PBF, or XML in gzip, bzip2 or neither) or
// GraphML. The content tells which. With no profile, a network folder has its own and others have the
// default.
LoadedNetwork open_network(const std::string& path, std::string_view profile = "");

}  // namespace onward
