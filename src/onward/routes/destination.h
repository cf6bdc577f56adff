#pragma once

#include "onward/routes/model.h"

namespace onward::routes {

// For each trip under way, the probability of each of the model's zones. The model must have some.
Jagged<float> zone_probabilities(const Model& model, const Jagged<Index>& beginnings);

// The zone's edge that lies nearest to the destination on average, which need not be the likeliest one.
// The network must have geometry.
Index central_destination(const Model& model, std::span<const float> probabilities);

}  // namespace onward::routes
