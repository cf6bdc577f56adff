#pragma once

#include "onward/cli/command.h"

namespace onward {
struct TripInput;
struct TripOptions;
namespace routes {
struct Model;
}
}  // namespace onward

namespace onward::cli {

// Adds train and evaluate.
void add_routes_learning(Command& routes);
// Adds next, plan, sample, score and destination.
void add_routes_queries(Command& routes);

// open_trips(), with its notes printed.
TripInput load_trips(const routes::Model& model, const std::vector<std::string>& paths,
                     const TripOptions& options);

}  // namespace onward::cli
