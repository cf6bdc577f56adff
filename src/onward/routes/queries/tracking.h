#pragma once

#include "onward/match/open_trips.h"
#include "onward/routes/queries/navigator.h"

namespace onward::routes {

// What a dispatcher knows of a trip under way, beyond its fixes.
struct Booking {
  std::string to{};                  // A place, or empty.
  std::vector<std::string> route{};  // The edges that the driver was given, if any.
  std::size_t k = 3;                 // How many likely destinations.
  bool use_corrections = false;
};

// For each trace: where the vehicle is, what it will do next, when it will arrive, and whether it
// is off its route. docs/queries.md lists the keys. A vehicle with no road near it has no position.
std::vector<Json> track(const Navigator& navigator, Traces traces, const Booking& booking);

}  // namespace onward::routes
