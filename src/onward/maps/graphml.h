#pragma once

#include "onward/network/network.h"
#include "onward/table/text_stream.h"

namespace onward {

// Reads a graph as OSMnx or NetworkX saves it. An undirected edge becomes two, unless it is `oneway`. Edges
// keep their ids if those tell them apart, and are otherwise numbered from 0 in the order of the file.
Network read_graphml(table::TextStream& text);

}  // namespace onward
