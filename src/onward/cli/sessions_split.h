#pragma once

#include "onward/cli/command.h"

namespace onward::cli {

// Adds `split`, and `check`, which only reads a log.
void add_sessions_split(Command& sessions);

}  // namespace onward::cli
