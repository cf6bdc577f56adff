#pragma once

#include <string>

#include "onward/routes/model/model.h"
#include "onward/routes/planning/itinerary.h"

namespace onward::routes {

// What a route is chosen for. Its ends are the same by any of them.
enum class Method : std::uint8_t {
  kLikeliest,  // By the model.
  kUsual,      // The cheapest by habit, as in a matrix. It needs no model, and has no probability or
               // alternatives.
  kShortest,   // Nor does this.
};

struct PlanOptions {
  std::size_t k = 1;
  bool use_corrections = false;
  Closures closures{};
  Method method = Method::kLikeliest;

  // With the corrections, unless they may be used.
  Closures all_closures(const Network& network) const {
    Closures all = closures;
    if (!use_corrections) all.close_corrections(network);
    return all;
  }
};

struct Journey {
  std::vector<Place>
      places;  // From, any via points, and to. A route keeps its direction through a via point.
  double depart = kNoTime;
  std::string vehicle{};
  bool under_way = false;  // The vehicle is moving at the start.
};

struct Refusal {
  enum Why : std::uint8_t { kNoRoad, kNoRoute } why;
  std::size_t place;  // That has no open road near it, or from which no route leads to the next.
};

struct Plans {
  std::vector<Itinerary> routes;   // Up to k, best first.
  std::optional<Refusal> refusal;  // If there are none.
};

// On all threads. Coordinates on a network without geometry throw an InputError.
std::vector<Plans> plan_journeys(const Model& model, std::span<const Journey> journeys,
                                 const PlanOptions& options = {});
// On the calling thread.
Plans plan_journey(const Model& model, const Journey& journey, const PlanOptions& options = {});

}  // namespace onward::routes
