#pragma once

#include <string>

#include "onward/backend/matrix.h"
#include "onward/network/network.h"
#include "onward/train/monitor.h"

namespace onward::routes {

// Reads a table with an edge id and then a vector in each row, such as word2vec's text format, into the rows
// of `embeddings`. Edges that it does not list keep theirs.
void read_embeddings(const std::string& path, const Network& network, const HostMatrix& embeddings,
                     Monitor& monitor);

}  // namespace onward::routes
