#pragma once

#include "onward/cli/command.h"

namespace onward::cli {

// Adds train and evaluate.
void add_routes_learning(Command& routes);
// Adds next, plan, sample, score and destination.
void add_routes_queries(Command& routes);

}  // namespace onward::cli
