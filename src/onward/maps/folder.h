#pragma once

#include <string>
#include <vector>

#include "onward/network/profile.h"
#include "onward/table/table.h"

// A network as tables: edges.csv, and optionally nodes.csv, forbidden_turns.csv, closed_roads.csv and
// profile.csv.
namespace onward {

struct LoadedNetwork {
  Network network;
  std::vector<std::string> notes = {};  // For people: what could not be used.
};

// `path` is the folder, or a table of edges. Those that OSMnx and FMM write are read as they are.
LoadedNetwork read_network_tables(const std::string& path, std::string_view profile = "");
LoadedNetwork read_network_tables(const table::Source& edges, const std::optional<table::Source>& nodes,
                                  const std::optional<table::Source>& forbidden_turns,
                                  const Profile& profile = kCar,
                                  const std::optional<table::Source>& closed_roads = {});

// Refuses a profile that is asked for unless it is `own`, the one that the roads at `path` were read for.
void refuse_other_profile(const std::string& path, const Profile& own, std::string_view asked);

// The files that read_network_tables() reads, so that no output replaces one.
std::vector<std::string> network_files(const std::string& path);

// Without any corrections, which would pass for the map there.
void write_network_folder(const Network& network, const std::string& folder);

}  // namespace onward
