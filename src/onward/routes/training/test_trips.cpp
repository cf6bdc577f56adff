#include "onward/routes/training/test_trips.h"

#include <nlohmann/json.hpp>

#include "onward/routes/planning/journey_reader.h"
#include "onward/routes/training/judge.h"

namespace onward::routes {
namespace {

// The ends of a round trip or a standstill say nothing of its route.
constexpr double kLeastMetresApart = 100;

std::vector<Index> distinct_edges(Route route) {
  std::vector<Index> edges(route.begin(), route.end());
  std::ranges::sort(edges);
  edges.erase(std::unique(edges.begin(), edges.end()), edges.end());
  return edges;
}

}  // namespace

double route_f1(const Network& network, Route planned, Route driven) {
  const std::vector<Index> a = distinct_edges(planned), b = distinct_edges(driven);
  std::vector<Index> both;
  std::ranges::set_intersection(a, b, std::back_inserter(both));
  const double total = network.length(a) + network.length(b);
  return total > 0 ? 2 * network.length(both) / total : a == b;
}

TestTrips::TestTrips(const Jagged<Index>& trips) : pieces_(&trips) {
  for (std::size_t row = 0; row < trips.size(); ++row) rows_.push_back({row, row + 1});
  by_edges_ = rows_;
}

TestTrips::TestTrips(const Trips& trips) : pieces_(&trips.edges) {
  for (std::size_t row = 0; row < trips.size(); ++row) {
    if (!trips.continues(row)) rows_.push_back({row, row});
    rows_.back() = {rows_.back().first, row + 1, trips.has_destination(row)};
  }
  by_edges_ = rows_;
}

TestTrips::TestTrips(const TripInput& input) : TestTrips(input.trips) {
  for (std::size_t row = 0; row < input.traces.size(); ++row) {
    const std::span<const Fix> fixes = input.traces.fixes[row];
    if (distance(fixes.front().place, fixes.back().place) >= kLeastMetresApart) traces_.push_back(fixes);
  }
  if (has_traces())
    std::erase_if(by_edges_, [&](Rows rows) { return input.trace_of_row[rows.first] != kNoTrace; });
}

Route TestTrips::edges_of(Rows rows) const {
  return Route(pieces_->values).first(pieces_->offsets[rows.end]).subspan(pieces_->offsets[rows.first]);
}

std::vector<Index> TestTrips::destinations() const {
  std::vector<Index> edges;
  for (const Rows rows : rows_) {
    if (rows.has_destination) edges.push_back(edges_of(rows).back());
  }
  return edges;
}

Jagged<Index> TestTrips::beginnings(std::size_t percent) const {
  Jagged<Index> beginnings;
  for (const Rows rows : rows_) {
    if (!rows.has_destination) continue;
    std::size_t row = rows.first, driven = std::max<std::size_t>(1, edges_of(rows).size() * percent / 100);
    for (; driven > pieces()[row].size(); ++row) driven -= pieces()[row].size();
    beginnings.add_row(pieces()[row].first(driven));
  }
  return beginnings;
}

std::vector<Journey> TestTrips::journeys() const {
  std::vector<Journey> journeys;
  journeys.reserve(traces_.size() + by_edges_.size());
  for (const std::span<const Fix> fixes : traces_) journeys.push_back(journey_of(fixes, ""));
  for (const Rows rows : by_edges_) journeys.push_back({{{edges_of(rows).front()}, {edges_of(rows).back()}}});
  return journeys;
}

Json TestTrips::route_figures(const Network& network, std::span<const Leg> routes) const {
  std::vector<Agreement> agreements(routes.size());
  parallel_tasks(routes.size(), [&](std::size_t i) {
    if (routes[i].edges.empty()) return;
    agreements[i] =
        i < traces_.size()
            ? judge(line_of(network, routes[i]), traces_[i])
            : Agreement{route_f1(network, routes[i].edges, edges_of(by_edges_[i - traces_.size()]))};
  });
  double f1 = 0, arrived = 0;
  for (std::size_t i = 0; i < routes.size(); ++i) {
    f1 += agreements[i].overlap_f1;
    arrived += !routes[i].edges.empty();
  }
  Json figures{{"route_f1", f1 / routes.size()}, {"arrived", arrived / routes.size()}};
  if (!has_traces()) return figures;

  agreements.resize(traces_.size());
  double on_route = 0, counted = 0;
  for (const Agreement& agreement : agreements) {
    if (std::isnan(agreement.fixes_on_route)) continue;
    on_route += agreement.fixes_on_route;
    ++counted;
  }
  std::ranges::sort(agreements, {}, &Agreement::length_error);
  figures.update({{"traces", traces_.size()},
                  {"fixes_on_route", on_route / std::max(counted, 1.0)},
                  {"length_error", agreements[agreements.size() / 2].length_error}});
  return figures;
}

}  // namespace onward::routes
