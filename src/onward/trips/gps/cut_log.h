#pragma once

#include <span>
#include <vector>

#include "onward/trips/gps/traces.h"

namespace onward {

// The trips in a log: what lies between its stops and gaps of at least `seconds`. Without times, all of it.
std::vector<std::span<const Fix>> cut_log(std::span<const Fix> log, double seconds);

// The drives under one trip id. They are parted by silences of at least `seconds`, and far longer than is
// usual in the trace, after which the vehicle is somewhere else.
std::vector<std::span<const Fix>> part_drives(std::span<const Fix> trace, double seconds);

}  // namespace onward
