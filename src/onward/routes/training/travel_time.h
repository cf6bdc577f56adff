#pragma once

#include "onward/routes/model/model.h"
#include "onward/timing/fit.h"

namespace onward::routes {

// Gives a model that can plan its travel times, if enough of the trips have a duration. Its record of
// training then says how they do on the trips that were held out.
void learn_travel_times(Model& model, const Trips& trips, const timing::FitOptions& options,
                        Monitor& monitor);

}  // namespace onward::routes
