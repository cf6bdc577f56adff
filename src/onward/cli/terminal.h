#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "onward/train/monitor.h"

namespace onward::cli {

// Users' text with its control characters spelled out, so that it cannot steer the terminal.
std::string printable(std::string_view text);

// A line on standard error. Of several ranks, only the leader speaks.
void note(std::string_view message);

// Prints the notes that it hears.
Monitor& notes();

// Aligned columns on standard output. The first row is the header.
void print_table(const std::vector<std::vector<std::string>>& rows);

}  // namespace onward::cli
