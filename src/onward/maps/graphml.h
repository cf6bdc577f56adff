#pragma once

#include "onward/network/profile.h"
#include "onward/table/text_stream.h"

namespace onward {

// Reads a graph as OSMnx or NetworkX saves it. An undirected edge becomes two, unless it is `oneway`. Edges
// keep their ids if those tell them apart, and are otherwise numbered from 0 in the order of the file.
Network read_graphml(table::TextStream& text, const Profile& profile = kCar);

}  // namespace onward
