#include "onward/routes/queries/times.h"

#include <nlohmann/json.hpp>

#include "onward/base/request_error.h"
#include "onward/routes/audit/driven.h"

namespace onward::routes {
namespace {

double to_tenths(double seconds) { return std::round(10 * seconds) / 10; }

}  // namespace

const timing::TravelTimes& learned_times(const Model& model) {
  if (!model.times.learned()) throw RequestError(RequestError::kUnsupported, "{}", timing::kNoTimes);
  return model.times;
}

Json describe_duration(timing::Duration duration) {
  return {{"duration_s", to_tenths(duration.median)},
          {"duration_p10_s", to_tenths(duration.p10)},
          {"duration_p90_s", to_tenths(duration.p90)}};
}

std::vector<TripColumn> time_trips(const Model& model, const Trips& trips) {
  Texts ids;
  std::vector<timing::Leg> legs;
  for (std::size_t row = 0; row < trips.size(); ++row) {
    if (is_further_piece(trips, row)) {
      legs.back().edges = {legs.back().edges.data(), legs.back().edges.size() + trips.edges[row].size()};
    } else {
      ids.add_row(trips.id(row));
      legs.push_back({.edges = trips.edges[row], .depart = trips.start_times[row]});
    }
  }
  const std::vector<timing::Duration> durations = learned_times(model).of(legs, timing::Basis::kPath);
  const auto column = [&](const char* name, float timing::Duration::* level) {
    std::vector<double> seconds;
    for (const timing::Duration& duration : durations) seconds.push_back(to_tenths(duration.*level));
    return TripColumn{name, std::move(seconds)};
  };
  return {{"trip_id", std::move(ids)},
          column("duration_s", &timing::Duration::median),
          column("duration_p10_s", &timing::Duration::p10),
          column("duration_p90_s", &timing::Duration::p90)};
}

}  // namespace onward::routes
