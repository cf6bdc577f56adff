#pragma once

#include "onward/base/ranks.h"

// A command as one of the processes that mpirun started.
namespace onward::cli {

// Joins the other processes, if there are any.
void join_job();

// This process alone, until it joins.
const Ranks& job();

}  // namespace onward::cli
