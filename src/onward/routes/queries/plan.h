#pragma once

#include "onward/routes/model/model.h"

namespace onward::routes {

// The first and last edge of a trip.
struct Ends {
  Index origin, destination;
};

struct Plan {
  std::vector<Index> edges;
  double log_probability = 0;
  bool fallback = false;  // The model strayed, and the route was finished along the usual way.
};

constexpr std::size_t kMostPlans = 100;

// For each pair, up to k of the likeliest routes that use no edge twice, best first. They are legal and
// arrive. There are none only if no path exists. `widths` may give each pair a narrower beam than kMostPlans.
std::vector<std::vector<Plan>> plan_routes(const Model& model, std::span<const Ends> pairs, std::size_t k,
                                           const Closures& closures = kAllOpen,
                                           std::span<const std::size_t> widths = {});

// For each pair, a route drawn turn by turn from the model, or an empty one if no path exists.
std::vector<Plan> sample_routes(const Model& model, std::span<const Ends> pairs, std::uint64_t seed);

std::vector<Ends> ends_of(const Jagged<Index>& trips);

}  // namespace onward::routes
