#pragma once

#include "onward/match/open_trips.h"
#include "onward/routes/audit/stops.h"
#include "onward/routes/planning/places.h"

namespace onward::routes {

// A whole trip, whatever pieces it was matched in.
struct DrivenTrip {
  std::string_view id, vehicle;
  std::size_t first_row = 0, end_row = 0;  // In its Trips. There are none if no road fits its fixes.
  double start_time = kNoTime, seconds = NAN;
  // Its first and last fix. If the map does not reach to one, it is where the trip enters or leaves the map.
  Place from{}, to{};
  double metres = 0;  // Between those: along the roads, and along the fixes where no road fits.
  std::vector<Stop> stops{};
};

// As Trips::continues(), but the alternatives of a plan share an id and both ends, and are each a trip.
bool is_further_piece(const Trips& trips, std::size_t row);

// In the order of the input, which must outlive them. Each trace is among them, matched or not.
std::vector<DrivenTrip> driven_trips(const Network& network, const TripInput& input);

}  // namespace onward::routes
