#pragma once

#include <memory>

#include "onward/match/match_traces.h"

namespace onward {

// Returns the network with the corrections that the traces prove, after any that it has, and with the trouble
// spots that remain. `matches` are on the old network before, and on the new one after.
//
// Where traces have trouble, it guesses at edges and matches those stretches again. A guess that enough
// vehicles need is tried on all traces, and stays unless most of those that had a use for it kept to the map.
std::shared_ptr<const Network> learn_corrections(std::shared_ptr<const Network> network, const Traces& traces,
                                                 TraceMatches& matches);

}  // namespace onward
