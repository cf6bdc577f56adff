#pragma once

#include "onward/routes/queries/plan_table.h"

namespace onward::routes {

// The coordinates of a place, or nothing if it is an edge id. Refuses one that is neither.
std::optional<LonLat> coordinates_of(const std::string& place);

// What holds for all the routes of a query.
struct Conditions {
  std::string depart{};  // As TimeZone::parse() takes it, or empty for a typical time.
  bool use_corrections = false;
  double radius = kFurthestRoad;  // Of each place that is given as coordinates.
  std::vector<std::string> close_edges{}, close_ways{};
  std::vector<std::string> close_areas{};  // As parse_polygons() takes them.
};

// What one route is asked to do, beyond joining its ends.
struct Wishes {
  std::vector<std::string> via{};
  std::optional<double> from_heading{}, to_heading{};
  std::string vehicle{};
  Conditions conditions{};
};

// Answers questions that are put in the user's terms: edge ids, and places that are an edge id or "lon,lat".
// A refusal names the option at fault. Threads may share one. The model must outlive it.
class Navigator {
 public:
  static constexpr std::size_t kMostSamples = 10'000'000, kLongestTrip = 100'000, kMostCells = 25'000'000;

  explicit Navigator(const Model& model) : model_(model), network_(*model.network) {}

  // {"edges": [{"id", "probability"}, ...]}, best first, after a trip so far. `to` is a place, or empty.
  Json next(const std::vector<std::string>& edges, const std::string& to = {}) const;

  // {"destinations": [{"id", "probability", "lon", "lat"}, ...], "central": {...}}. Each stands for its zone,
  // and can be reached.
  Json destinations(const std::vector<std::string>& edges, std::size_t k) const;

  RouteTable plan(const std::string& from, const std::string& to, std::size_t k,
                  const Wishes& wishes = {}) const;
  // A trip with a start time leaves then, and any other as the conditions say.
  RouteTable plan(Journeys journeys, std::size_t k, const Conditions& conditions = {}) const;
  // {"routes": [{"edges", "rank", "probability", "log_probability", "length_m", "fallback", ...}, ...]}
  Json describe(const RouteTable& plans) const;

  // Between the same roads as plan() chooses.
  Itinerary shortest(const std::string& from, const std::string& to, const Wishes& wishes = {}) const;

  // A place with no road near it gets empty cells, unless that holds for all of one side.
  TravelMatrix matrix(std::vector<Place> from, std::vector<Place> to,
                      const Conditions& conditions = {}) const;
  MatrixTable matrix_table(const table::Source& from, const std::optional<table::Source>& to,
                           const Conditions& conditions = {}) const;

  // An end that is left empty is drawn from those of the training trips.
  RouteTable sample(std::size_t count, std::uint64_t seed, const std::string& from = {},
                    const std::string& to = {}) const;

  // These refuse an unknown edge, and edges that do not meet. A trip may make a forbidden turn, as drivers
  // do.
  Index edge_named(const std::string& id, const char* option = "edges") const;
  std::vector<Index> trip_of(const std::vector<std::string>& ids) const;
  Place place_of(const std::string& text, const char* option) const;
  // As Conditions has it.
  double departure(const std::string& depart) const;

  const Model& model() const { return model_; }

 private:
  PlanOptions options_for(const Conditions& conditions) const;
  void expect_geometry(const char* option) const;
  Journey journey_for(const std::string& from, const std::string& to, const Wishes& wishes) const;
  Plans plan_or_refuse(const Journey& journey, const PlanOptions& options) const;
  [[noreturn]] void refuse_place(const Place& place, const char* option, const PlanOptions& options) const;
  Ends ends_between(const Place& from, const std::string& to) const;
  std::vector<Ends> demand_between(const std::string& from, const std::string& to) const;
  Json describe_edge(Index edge, std::optional<double> probability) const;

  const Model& model_;
  const Network& network_;
};

}  // namespace onward::routes
