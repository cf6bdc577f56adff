#pragma once

#include <string>
#include <vector>

#include "onward/cli/command.h"
#include "onward/match/open_trips.h"

// What the commands that read maps, trips or GPS have in common.
namespace onward::cli {

Option network_option(Command& command, std::string& path);

// Adds the options that name columns and cut logs into trips.
void trip_options(Command& command, TripOptions& options);

void print_notes(const std::vector<std::string>& notes);

// open_network(), with its notes printed.
Network load_network(const std::string& path);
// Prints the notes of what open_trips() returned, and passes it on.
TripInput with_notes(TripInput input);

// check_output(), with the files of a network folder among the inputs.
void check_route_output(const std::string& path, std::vector<std::string> inputs, const std::string& network);

}  // namespace onward::cli
