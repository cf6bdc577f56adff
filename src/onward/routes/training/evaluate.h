#pragma once

#include "onward/routes/training/test_trips.h"

namespace onward::routes {

// How well the model predicts the turns, the whole routes and the destinations of trips that it has not seen.
Json evaluate(const Model& model, const TestTrips& trips);

// The same figures for simple methods that are fitted to the training trips, by name. Raw GPS needs the
// model, to choose the roads at its ends.
Json evaluate_baselines(const Model& model, const Jagged<Index>& training, const TestTrips& trips);
Json evaluate_baselines(const Network& network, const Jagged<Index>& training, const Jagged<Index>& trips);

}  // namespace onward::routes
