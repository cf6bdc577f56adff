#pragma once

#include "onward/routes/model/model.h"

namespace onward::routes {

// For each trip under way, the probability of each of the model's zones. The model must have some.
// A zone whose edge cannot be reached gets 0, and the others keep their share.
Jagged<float> zone_probabilities(const Model& model, const Jagged<Index>& beginnings);

// The zone's edge that lies nearest to the destination on average, which need not be the likeliest one.
// The network must have geometry. In both, a trip that can reach no zone ends at the edge where it is now.
Index central_destination(const Model& model, std::span<const float> probabilities, Index now);
Index likeliest_destination(const Model& model, std::span<const float> probabilities, Index now);

}  // namespace onward::routes
