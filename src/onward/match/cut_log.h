#pragma once

#include <span>
#include <vector>

#include "onward/match/traces.h"

namespace onward {

// The trips in a log: what lies between its stops and gaps of at least `seconds`. Without times, all of it.
std::vector<std::span<const Fix>> cut_log(std::span<const Fix> log, double seconds);

}  // namespace onward
