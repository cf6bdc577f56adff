#pragma once

#include "onward/cli/command.h"

namespace onward::cli {

// Adds the commands that prepare data: `network`, `match` and `split`.
void add_routes_maps(Command& routes);

}  // namespace onward::cli
