#pragma once

#include <string_view>

#include "onward/routes/planning/places.h"
#include "onward/timing/leg.h"

namespace onward::routes {

using timing::Duration;

// A route from one place to the next.
struct Leg {
  Snap from, to;
  std::vector<Index> edges;  // From `from.edge` to `to.edge`.
  double length = 0;         // Of what is driven of them.
  Duration duration{};       // By class and speed limit, if the model has learned no times.
};

// A route through all the places of a journey. Each leg goes on from where the last one ended.
struct Itinerary {
  std::vector<Leg> legs;
  double log_probability = 0;  // Given the roads at the places.
  bool fallback = false;       // As in Plan.
  Duration duration{};

  double length() const;
  std::vector<Index> edges() const;
  // As one leg.
  Leg whole() const { return {legs.front().from, legs.back().to, edges(), length(), duration}; }
};

// What is driven of the leg's i-th edge, and of them all.
float metres_on(const Network& network, const Leg& leg, std::size_t i);
double metres_on(const Network& network, const Leg& leg);

// From the leg's start to its end: two points or more, or none if the network has no geometry.
std::vector<LonLat> line_of(const Network& network, const Leg& leg);

// A run of edges with one name, which may be empty.
struct Street {
  std::string_view name;
  double length;
  std::size_t first, end;  // Positions in the leg's edges.
};
std::vector<Street> streets_of(const Network& network, const Leg& leg);

bool uses_corrections(const Network& network, const Leg& leg);

}  // namespace onward::routes
