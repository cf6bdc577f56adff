#pragma once

#include "onward/match/corrections/trouble.h"
#include "onward/network/amendment.h"

// Edges that might explain the trouble. None has evidence yet.
namespace onward {

// The other direction of each one-way street in those areas, and each closed road there.
std::vector<Amendment> guess_openings(const Network& network, const TroubledAreas& areas);

// A link for each short gap that at least `least_traces` cross in one direction, drawn after one of them.
std::vector<Amendment> guess_links(const Network& network, const Traces& traces,
                                   std::span<const TraceMatch> matches, std::span<const Trouble> troubles,
                                   std::size_t least_traces);

}  // namespace onward
