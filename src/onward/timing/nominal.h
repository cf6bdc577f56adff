#pragma once

#include <vector>

#include "onward/timing/leg.h"

// What the map alone says of travel time.
namespace onward::timing {

// By the edge's class and speed limit, at the pace of a town with its junctions.
float nominal_seconds(const Network& network, Index edge);

// How much of its i-th edge a leg drives, from 0 to 1.
float driven_share(const Network& network, const Leg& leg, std::size_t i);

// For each edge of a leg.
std::vector<float> nominal_seconds(const Network& network, const Leg& leg);

}  // namespace onward::timing
