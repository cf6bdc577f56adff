#pragma once

#include <span>

#include "onward/trips/gps/traces.h"

// Refuses a GPS file of which most would be lost, unless --max-bad-rows allows that.
namespace onward {

// `fixes` are those of the file that have a position.
FileSample sample_file(std::string name, std::span<const Fix> fixes, std::size_t may_lose);

void refuse_lost_positions(const FileSample& file, std::size_t without_position);

// A file that leaps off the map at some row, or onto it. Vehicles that drive off it are ordinary.
void refuse_leap_off_map(const FileSample& file, const Network& network);

}  // namespace onward
