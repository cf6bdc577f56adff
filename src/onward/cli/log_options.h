#pragma once

#include <string>
#include <vector>

#include "onward/cli/command.h"
#include "onward/clicks/log.h"

namespace onward::cli {

// Adds the options of every command that reads a click log.
void add_log_options(Command& command, clicks::LogOptions& options);

// Reads a log, and tells on standard error what was chosen and what was skipped.
clicks::Log read_log_aloud(const std::vector<std::string>& paths, const clicks::LogOptions& options);

}  // namespace onward::cli
