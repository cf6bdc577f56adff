#pragma once

#include "onward/trips/gps/traces.h"

namespace onward::routes {

// How well a planned line agrees with the raw fixes of a trip, with no map or matcher in between. Near is
// within 50 m.
struct Agreement {
  double overlap_f1 = 0;  // By length, of the plan and the line through the fixes being near each other.
  double fixes_on_route =
      0;  // The share of those between the ends that are near the plan. NaN if there are none.
  double length_error = 1;  // |the plan's length / that of the line − 1|
};

// The fixes must move. With no plan, the figures are their worst.
Agreement judge(std::span<const LonLat> planned, std::span<const Fix> fixes);

}  // namespace onward::routes
