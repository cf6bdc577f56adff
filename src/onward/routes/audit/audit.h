#pragma once

#include "onward/routes/audit/driven.h"
#include "onward/routes/planning/itinerary.h"
#include "onward/routes/queries/detours.h"

namespace onward::routes {

enum class Finding : std::uint8_t {
  kUsual,
  kDetour,
  kStop,       // It went out of its way, but took a usual route to each of its stops and on.
  kUnchecked,  // It has no route on the map, and no plan.
};

// How a whole trip compares with what was to be expected.
struct TripAudit {
  DrivenTrip trip;
  std::optional<Leg> expected{};  // The plan between its ends.
  double nll = 0;
  double detour_score = 0, threshold = 0;  // Of its worst stretch.
  std::vector<Detour> detours{};  // Those above their threshold. Places count through all its pieces.
  double score = 0;               // Above 1, it is a detour.
  Finding finding = Finding::kUsual;

  double excess() const { return expected ? trip.metres - expected->length : NAN; }
};

// One for each trip. The input must outlive them.
std::vector<TripAudit> audit(const Model& model, const TripInput& input);

}  // namespace onward::routes
