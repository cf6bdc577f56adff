#pragma once

#include "onward/base/ranks.h"

// A command as one of the processes that mpirun, srun or another launcher started.
namespace onward::cli {

// Joins the other processes, if there are any.
void join_job();

// For training that cannot be shared out.
void refuse_several_tasks();

// This process alone, until it joins.
const Ranks& job();

}  // namespace onward::cli
