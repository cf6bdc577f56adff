#pragma once

#include "onward/routes/model/model.h"

namespace onward::routes {

// How well the model predicts the turns, the whole routes and the destinations of trips that it has not seen.
Json evaluate(const Model& model, const Jagged<Index>& trips);

// The same figures for simple methods that are fitted to the training trips, by name.
Json evaluate_baselines(const Network& network, const Jagged<Index>& training, const Jagged<Index>& trips);

// The F1 of two routes as sets of edges, weighted by length.
double route_f1(const Network& network, Route planned, Route driven);

}  // namespace onward::routes
