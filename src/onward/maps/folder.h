#pragma once

#include <string>
#include <vector>

#include "onward/network/network.h"
#include "onward/table/table.h"

// A network as tables: edges.csv, and optionally nodes.csv and forbidden_turns.csv.
namespace onward {

struct LoadedNetwork {
  Network network;
  std::vector<std::string> notes = {};  // For people: what could not be used.
};

// `path` is the folder, or a table of edges. Those that OSMnx and FMM write are read as they are.
LoadedNetwork read_network_tables(const std::string& path);
LoadedNetwork read_network_tables(const table::Source& edges, const std::optional<table::Source>& nodes,
                                  const std::optional<table::Source>& forbidden_turns);

// The files that read_network_tables() reads, so that no output replaces one.
std::vector<std::string> network_files(const std::string& path);

void write_network_folder(const Network& network, const std::string& folder);

}  // namespace onward
