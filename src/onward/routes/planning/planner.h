#pragma once

#include <string>

#include "onward/routes/model/model.h"
#include "onward/routes/planning/itinerary.h"

namespace onward::routes {

// What a route is chosen for. The roads at its places are chosen by habit in any case.
enum class Method : std::uint8_t {
  kLikeliest,  // By the model. Only this has probabilities and alternatives.
  kUsual,      // The cheapest by habit, as in a matrix.
  kShortest,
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
  timing::Basis basis() const {
    return use_corrections ? timing::Basis::kPlan : timing::Basis::kPlanOnGivenMap;
  }
};

struct Journey {
  // From, any via points, and to. A route keeps its direction through a via point.
  std::vector<Place> places;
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
