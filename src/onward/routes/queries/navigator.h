#pragma once

#include "onward/routes/queries/tables.h"

namespace onward::routes {

// The coordinates of a place, or nothing if it is an edge id. Refuses one that is neither.
std::optional<LonLat> coordinates_of(const std::string& place);

// Answers questions that are put in the user's terms: edge ids, and places that are an edge id or "lon,lat".
// Threads may share one. The model must outlive it.
class Navigator {
 public:
  static constexpr std::size_t kMostSamples = 10'000'000, kLongestTrip = 100'000;

  explicit Navigator(const Model& model) : model_(model), network_(*model.network) {}

  // {"edges": [{"id", "probability"}, ...]}, best first, after a trip so far. `to` is a place, or empty.
  Json next(const std::vector<std::string>& edges, const std::string& to = {}) const;

  // {"destinations": [{"id", "probability", "lon", "lat"}, ...], "central": {...}}. Each stands for its zone,
  // and can be reached.
  Json destinations(const std::vector<std::string>& edges, std::size_t k) const;

  RouteTable plan(const std::string& from, const std::string& to, std::size_t k) const;
  // {"routes": [{"rank", "edges", "probability", "log_probability", "length_m", "fallback"}, ...]}
  Json describe(const RouteTable& plans) const;

  std::vector<Index> shortest(const std::string& from, const std::string& to) const;

  // An end that is left empty is drawn from those of the training trips.
  RouteTable sample(std::size_t count, std::uint64_t seed, const std::string& from = {},
                    const std::string& to = {}) const;

  // These refuse an unknown edge, and a turn that is not legal.
  Index edge_named(const std::string& id) const;
  std::vector<Index> trip_of(const std::vector<std::string>& ids) const;

  const Model& model() const { return model_; }

 private:
  std::vector<Index> edges_at(const std::string& place) const;
  Ends nearest_ends(Route origins, Route destinations) const;
  std::vector<Ends> demand_between(const std::string& from, const std::string& to) const;
  Json describe_edge(Index edge, std::optional<double> probability) const;

  const Model& model_;
  const Network& network_;
};

}  // namespace onward::routes
