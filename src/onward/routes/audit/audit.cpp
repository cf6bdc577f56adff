#include "onward/routes/audit/audit.h"

#include "onward/routes/planning/planner.h"

namespace onward::routes {
namespace {

// Scales the scores of a model that had too few trips for a threshold of its own.
constexpr double kCommonThreshold = 3;

// One-way streets and the search for a place to stop explain some metres on any trip, and taste a share of
// it.
double excess_score(double driven, double expected) {
  return std::max(driven - expected, 0.0) / std::hypot(1300, 0.35 * expected);
}

// It passes 1 as the detour's score passes the threshold, which may be zero.
double stretch_score(double detour_score, double threshold) {
  if (std::isinf(threshold)) return detour_score / kCommonThreshold;
  const double unit = std::max(threshold, 1.0);
  return static_cast<float>(detour_score) > threshold ? 1 + (detour_score - threshold) / unit
                                                      : std::min(detour_score / unit, 1.0);
}

// The roads that the fleet drives are open to an audit, or every trip along one would be too short.
std::vector<Plans> expected_routes(const Model& model, std::span<const Journey> journeys) {
  return plan_journeys(model, journeys, {.use_corrections = true});
}

Journey journey_of(const DrivenTrip& trip, const Place& from, const Place& to) {
  return {{from, to}, trip.start_time, std::string(trip.vehicle)};
}

void judge_pieces(const Model& model, const Trips& rows, std::span<const Assessment> assessments,
                  TripAudit& audit) {
  audit.threshold = threshold_for(model, audit.trip.metres);
  double worst = -1;
  std::size_t before = 0;
  for (std::size_t row = audit.trip.first_row; row < audit.trip.end_row; before += rows.edges[row++].size()) {
    const Assessment& piece = assessments[row];
    const double threshold = threshold_for(model, model.network->length(rows.edges[row]));
    audit.nll += piece.nll;
    if (const double score = stretch_score(piece.score, threshold); score > worst) {
      audit.score = worst = score;
      audit.detour_score = piece.score;
      audit.threshold = threshold;
    }
    for (const Detour& detour : piece.detours) {
      if (static_cast<float>(detour.score) > threshold)
        audit.detours.push_back(
            {before + detour.leaves, before + detour.rejoins, detour.extra_metres, detour.score});
    }
  }
  std::ranges::sort(audit.detours, {}, &Detour::leaves);
}

// The trip's pieces, cut again on the edge of each stop.
void add_parts(const Trips& rows, const DrivenTrip& trip, Jagged<Index>& parts) {
  for (std::size_t row = trip.first_row; row < trip.end_row; ++row) {
    const std::span entries = rows.entry_times[row];
    std::size_t first = 0;
    for (const Stop& stop : trip.stops) {
      const double after = stop.time + stop.seconds / 2 - std::fmax(rows.start_times[row], 0);
      const std::size_t end = std::ranges::upper_bound(entries, after) - entries.begin();
      if (end < first + 2 || end == entries.size()) continue;
      parts.add_row(rows.edges[row].subspan(first, end - first));
      first = end - 1;
    }
    parts.add_row(rows.edges[row].subspan(first));
  }
}

// Scores these trips again, each as if its stops had been booked.
void allow_for_stops(const Model& model, const Trips& rows, std::span<TripAudit* const> audits) {
  Jagged<Index> parts;
  std::vector<std::size_t> part_ends;
  std::vector<Journey> journeys;
  for (const TripAudit* audit : audits) {
    add_parts(rows, audit->trip, parts);
    part_ends.push_back(parts.size());
    Place from = audit->trip.from;
    for (const Stop& stop : audit->trip.stops)
      journeys.push_back(
          journey_of(audit->trip, std::exchange(from, {.point = stop.place}), {.point = stop.place}));
    journeys.push_back(journey_of(audit->trip, from, audit->trip.to));
  }
  const std::vector<Assessment> assessments = assess(model, parts);
  const std::vector<Plans> plans = expected_routes(model, journeys);

  for (std::size_t i = 0, part = 0, leg = 0; i < audits.size(); ++i) {
    TripAudit& audit = *audits[i];
    double expected = 0;
    for (std::size_t n = 0; n <= audit.trip.stops.size(); ++n, ++leg) {
      const std::vector<Place>& ends = journeys[leg].places;
      expected +=
          plans[leg].routes.empty() ? distance(ends[0].point, ends[1].point) : plans[leg].routes[0].length();
    }
    double score = excess_score(audit.trip.metres, expected);
    for (; part < part_ends[i]; ++part)
      score = std::max(score, stretch_score(assessments[part].score,
                                            threshold_for(model, model.network->length(parts[part]))));
    audit.score = std::min(audit.score, score);
    if (audit.score > 1) continue;
    audit.finding = Finding::kStop;
    audit.detours.clear();
  }
}

}  // namespace

std::vector<TripAudit> audit(const Model& model, const TripInput& input) {
  std::vector<TripAudit> audits;
  std::vector<Journey> journeys;
  for (DrivenTrip& trip : driven_trips(*model.network, input)) {
    journeys.push_back(journey_of(trip, trip.from, trip.to));
    audits.push_back({std::move(trip)});
  }
  const std::vector<Assessment> assessments = assess(model, input.trips.edges);
  std::vector<Plans> plans = expected_routes(model, journeys);

  const bool flags = why_no_flags(model).empty();
  std::vector<TripAudit*> with_stops;
  for (std::size_t i = 0; i < audits.size(); ++i) {
    TripAudit& one = audits[i];
    judge_pieces(model, input.trips, assessments, one);
    if (!plans[i].routes.empty()) {
      one.expected = std::move(plans[i].routes[0].legs[0]);
      one.score = std::max(one.score, excess_score(one.trip.metres, one.expected->length));
    } else if (one.trip.first_row == one.trip.end_row) {
      one.finding = Finding::kUnchecked;
    }
    if (!flags || one.score <= 1) continue;
    one.finding = Finding::kDetour;
    if (!one.trip.stops.empty()) with_stops.push_back(&one);
  }
  allow_for_stops(model, input.trips, with_stops);
  return audits;
}

}  // namespace onward::routes
