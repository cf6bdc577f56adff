#pragma once

#include "onward/routes/queries/likelihood.h"

namespace onward::routes {

// A stretch where a trip left the usual way to its destination, against the model's expectation, and drove
// further until it met that way again.
struct Detour {
  std::size_t leaves, rejoins;  // Places in the trip of the last edge before it and the first after it.
  double extra_metres;
  double score;
};

struct Assessment {
  double nll = 0;
  double score = 0;             // Of its worst detour, flagged or not.
  std::vector<Detour> detours;  // They do not overlap. Worst first.
};

std::vector<Assessment> assess(const Model& model, const Jagged<Index>& trips);

// Thresholds that the settings' flagged_share of these trips pass, among the short ones as among the long.
// If the trips are too few for that, the threshold is infinite.
std::vector<Threshold> detour_thresholds(const Model& model, const Jagged<Index>& trips);
double threshold_for(const Model& model, double metres);
// For people, or "" if the model does flag trips.
std::string why_no_flags(const Model& model);

}  // namespace onward::routes
