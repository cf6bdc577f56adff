#pragma once

#include "onward/routes/planning/planner.h"

namespace onward::routes {

// Leads each route that takes a correction to the map around it, with the `closures` of the map as given. A
// route keeps its probability, and goes if it then repeats a likelier one. A journey may be refused.
//
// The model has seen no driver avoid a road that the traces opened. With that road closed it would leave for
// another part of town, where a driver goes round the block.
void bypass_corrections(const Model& model, std::span<const Journey> journeys, const Closures& closures,
                        std::span<Plans> plans);

}  // namespace onward::routes
