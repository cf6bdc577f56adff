#include "onward/routes/audit/driven.h"

#include <algorithm>

#include "onward/base/parallel.h"
#include "onward/network/edge_index.h"
#include "onward/timing/travel_times.h"

namespace onward::routes {
namespace {

constexpr double kOnMapMetres = 150;
// A standing vehicle's fixes wander by less, and that is no driving.
constexpr double kLeastHop = 25;

double metres_along(std::span<const Fix> fixes, std::span<const FixMatch> fates, std::size_t first,
                    std::size_t last) {
  double metres = 0;
  LonLat at = fixes[first].place;
  for (std::size_t i = first + 1; i <= last; ++i) {
    const double hop = distance(at, fixes[i].place);
    if (i < last && (fates[i].fate == FixMatch::Fate::kSpike || hop < kLeastHop)) continue;
    metres += hop;
    at = fixes[i].place;
  }
  return metres;
}

// From the first fix to the last of those that lie near a road.
std::pair<std::size_t, std::size_t> span_on_map(const Network& network, std::span<const Fix> fixes,
                                                std::span<const FixMatch> fates) {
  const auto on_map = [&](std::size_t i) {
    if (fates[i].matched()) return true;
    return fates[i].fate != FixMatch::Fate::kSpike &&
           !network.derived<EdgeIndex>().nearest(fixes[i].place, kOnMapMetres).empty();
  };
  std::size_t first = 0, last = fixes.size() - 1;
  while (first < last && !on_map(first)) ++first;
  while (first < last && !on_map(last)) --last;
  return on_map(first) ? std::pair(first, last) : std::pair(std::size_t{0}, fixes.size() - 1);
}

void follow_trace(const Network& network, std::span<const Fix> fixes, const TraceMatch& match,
                  DrivenTrip& trip) {
  if (fixes.empty()) return;
  const auto [first, last] = span_on_map(network, fixes, match.fixes);
  trip.from = {.point = fixes[first].place, .radius = 2 * kOnMapMetres};
  trip.to = {.point = fixes[last].place, .radius = 2 * kOnMapMetres};
  trip.start_time = fixes[first].time;
  trip.seconds = fixes[last].time - fixes[first].time;

  for (const Piece& piece : match.pieces)
    trip.metres += timing::metres_of(network, {piece.edges, piece.from_offset, piece.to_offset});
  std::vector<Fix> timed;
  std::size_t reached = first;
  for (std::size_t i = first; i <= last; ++i) {
    const FixMatch &here = match.fixes[i], &before = match.fixes[reached];
    if (here.fate != FixMatch::Fate::kSpike && fixes[i].is_timed()) timed.push_back(fixes[i]);
    if (!here.matched() && i < last) continue;
    if (!here.matched() || !before.matched() || here.piece != before.piece)
      trip.metres += metres_along(fixes, match.fixes, reached, i);
    reached = i;
  }
  trip.stops = find_stops(timed);
}

void follow_rows(const Network& network, const Trips& trips, DrivenTrip& trip) {
  const std::size_t last = trip.end_row - 1;
  trip.from = {.edge = trips.edges[trip.first_row].front(),
               .offset = trips.extents[trip.first_row].from_offset};
  trip.to = {.edge = trips.edges[last].back(), .offset = trips.extents[last].to_offset};
  trip.start_time = trips.start_times[trip.first_row];
  trip.seconds =
      trips.extents[last].seconds + (last > trip.first_row ? trips.start_times[last] - trip.start_time : 0);

  std::vector<Fix> entries;
  for (std::size_t row = trip.first_row; row <= last; ++row) {
    const std::span edges = trips.edges[row];
    const Extent& extent = trips.extents[row];
    // With no offset, the whole edge counts, as it does in a plan.
    trip.metres += timing::metres_of(
        network, {edges, std::fmax(extent.from_offset, 0.0f), std::fmin(extent.to_offset, INFINITY)});
    if (!network.has_geometry()) continue;
    if (row < last)
      trip.metres += distance(network.end(edges.back()), network.start(trips.edges[row + 1].front()));
    const double start =
        last > trip.first_row ? trips.start_times[row] : std::fmax(trips.start_times[row], 0);
    for (std::size_t i = 0; i < trips.entry_times[row].size() && !std::isnan(start); ++i)
      entries.push_back({network.start(edges[i]), start + trips.entry_times[row][i]});
  }
  trip.stops = find_stops(entries);
}

}  // namespace

bool is_further_piece(const Trips& trips, std::size_t row) {
  if (!trips.continues(row)) return false;
  const std::span edges = trips.edges[row], before = trips.edges[row - 1];
  return edges.front() != before.front() || edges.back() != before.back();
}

std::vector<DrivenTrip> driven_trips(const Network& network, const TripInput& input) {
  const Trips& rows = input.trips;
  const auto trace_of = [&](std::size_t row) {
    return input.trace_of_row.empty() ? kNoTrace : input.trace_of_row[row];
  };
  std::vector<DrivenTrip> trips;
  std::size_t row = 0;
  for (; row < rows.size() && trace_of(row) == kNoTrace; ++row) {
    if (!is_further_piece(rows, row)) trips.push_back({rows.id(row), rows.vehicle(row), row});
    trips.back().end_row = row + 1;
  }
  const std::size_t of_files = trips.size();
  for (Index trace = 0; trace < input.traces.size(); ++trace) {
    const std::size_t first = row;
    while (row < rows.size() && trace_of(row) == trace) ++row;
    trips.push_back({input.traces.id(trace), input.traces.vehicle(trace), first, row});
  }
  parallel_batches(trips.size(), 64, [&](Part part) {
    for (std::size_t i = part.begin; i < part.end; ++i) {
      if (i < of_files) {
        follow_rows(network, rows, trips[i]);
      } else {
        follow_trace(network, input.traces.fixes[i - of_files], input.matches[i - of_files], trips[i]);
      }
    }
  });
  return trips;
}

}  // namespace onward::routes
