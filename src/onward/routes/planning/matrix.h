#pragma once

#include "onward/routes/planning/planner.h"

namespace onward::routes {

struct TravelMatrix {
  // The likeliest road at each place, whatever the other end. Its edge is kNoEdge if no road is near.
  std::vector<Snap> from, to;
  // A row for each of `from`, with a value for each of `to`, or NaN if no route joins them. The seconds are
  // medians, and by class and speed limit if the model has learned no times.
  std::vector<float> seconds, metres;
};

// Of the usual ways, between the same roads as plans would choose. One search serves a whole column. Of the
// options it heeds the closures and corrections.
TravelMatrix travel_matrix(const Model& model, std::span<const Place> from, std::span<const Place> to,
                           double depart = kNoTime, const PlanOptions& options = {});

}  // namespace onward::routes
