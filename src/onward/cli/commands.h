#pragma once

#include "onward/cli/command.h"

// Each adds one command to its parent.
namespace onward::cli {

void add_sessions_train(Command& sessions);
void add_sessions_evaluate(Command& sessions);
void add_sessions_recommend(Command& sessions);
void add_sessions_similar(Command& sessions);
void add_sessions_vectors(Command& sessions);
void add_info(Command& program);
void add_serve(Command& program);

}  // namespace onward::cli
