#pragma once

#include "onward/cli/command.h"

// Each adds commands to their parent.
namespace onward::cli {

void add_sessions_train(Command& sessions);
void add_sessions_evaluate(Command& sessions);
void add_sessions_queries(Command& sessions);  // And vectors.
void add_sessions_split(Command& sessions);    // And check, which only reads a log.

void add_routes_maps(Command& routes);      // network, match and split.
void add_routes_learning(Command& routes);  // train and evaluate.
void add_routes_plans(Command& routes);
void add_routes_queries(Command& routes);

void add_info(Command& program);
void add_serve(Command& program);

}  // namespace onward::cli
