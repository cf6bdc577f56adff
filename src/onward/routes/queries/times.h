#pragma once

#include "onward/routes/model/model.h"

namespace onward::routes {

// Refuses a model that has learned none.
const timing::TravelTimes& learned_times(const Model& model);

// duration_s, duration_p10_s and duration_p90_s.
Json describe_duration(timing::Duration duration);

// Those, after the trip_id, for each trip from its edges and start time alone. Its pieces count as one path.
std::vector<TripColumn> time_trips(const Model& model, const Trips& trips);

}  // namespace onward::routes
