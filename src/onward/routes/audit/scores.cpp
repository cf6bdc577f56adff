#include "onward/routes/audit/scores.h"

#include <nlohmann/json.hpp>
#include <numeric>

namespace onward::routes {
namespace {

constexpr std::array<std::string_view, 4> kFindings{"usual", "detour", "stop", "unchecked"};

// A column with a value for each of some things.
template <class Thing, class Value>
TripColumn column_of(const char* name, const std::vector<Thing>& things, const Value& value) {
  using Result = std::decay_t<std::invoke_result_t<Value, const Thing&>>;
  if constexpr (std::is_arithmetic_v<Result>) {
    std::vector<double> numbers;
    numbers.reserve(things.size());
    for (const Thing& thing : things) numbers.push_back(std::invoke(value, thing));
    using enum TripColumn::Type;
    return {name, std::move(numbers),
            std::is_same_v<Result, bool> ? kBoolean
            : std::is_integral_v<Result> ? kInteger
                                         : kNumber};
  } else {
    Texts texts;
    for (const Thing& thing : things) texts.add_row(std::invoke(value, thing));
    return {name, std::move(texts)};
  }
}

// The pieces of a trip lie end to end.
Route edges_of(const Trips& rows, const DrivenTrip& trip) {
  const std::size_t first = rows.edges.offsets[trip.first_row];
  return Route(rows.edges.values).subspan(first, rows.edges.offsets[trip.end_row] - first);
}

bool is_flagged(const TripAudit& audit) { return audit.finding == Finding::kDetour; }

double stopped_seconds(const TripAudit& audit) {
  double seconds = 0;
  for (const Stop& stop : audit.trip.stops) seconds += stop.seconds;
  return std::round(seconds);
}

double extra_metres(const TripAudit& audit) {
  double metres = 0;
  for (const Detour& detour : audit.detours) metres += detour.extra_metres;
  return metres;
}

std::string list_detours(const TripAudit& audit) {
  std::string list;
  for (const Detour& detour : audit.detours)
    list += fmt::format("{}{}..{}:{:.0f}m", list.empty() ? "" : " ", detour.leaves + 1, detour.rejoins + 1,
                        detour.extra_metres);
  return list;
}

std::string list_stops(const TripAudit& audit) {
  std::string list;
  for (const Stop& stop : audit.trip.stops)
    list += fmt::format("{}{:.0f}s@{:.5f},{:.5f}", list.empty() ? "" : " ", stop.seconds, stop.place.lon,
                        stop.place.lat);
  return list;
}

RouteTable trip_table(const Model& model, const Trips& rows, const std::vector<TripAudit>& audits) {
  using A = const TripAudit&;
  RouteTable table;
  for (A audit : audits)
    table.trips.add(audit.trip.id, edges_of(rows, audit.trip), audit.trip.start_time, audit.trip.vehicle);
  const auto add = [&](const char* name, const auto& value) {
    table.columns.push_back(column_of(name, audits, value));
  };
  add("length_m", [&](A a) { return model.network->length(edges_of(rows, a.trip)); });
  add("nll", &TripAudit::nll);
  add("detour_score", &TripAudit::detour_score);
  add("threshold", &TripAudit::threshold);
  add("flagged", is_flagged);
  add("extra_m", extra_metres);
  add("detours", list_detours);
  add_vehicle_column(table.trips, table.columns);
  add("score", &TripAudit::score);
  add("finding", [](A a) { return kFindings[static_cast<std::size_t>(a.finding)]; });
  add("driven_m", [](A a) { return std::round(a.trip.metres); });
  add("expected_m", [](A a) { return a.expected ? std::round(a.expected->length) : NAN; });
  add("excess_m",
      [](A a) { return a.expected ? std::round(a.trip.metres) - std::round(a.expected->length) : NAN; });
  add("driven_s", [](A a) { return a.trip.seconds; });
  add("expected_s", [&](A a) {
    return a.expected && model.times.learned() ? std::round(a.expected->duration.median) : NAN;
  });
  add("stops", [](A a) { return a.trip.stops.size(); });
  add("stopped_s", stopped_seconds);
  add("stop_places", list_stops);
  add("pieces", [](A a) { return a.trip.end_row - a.trip.first_row; });
  return table;
}

RouteTable detour_table(const Trips& rows, std::span<const TripAudit> audits) {
  RouteTable table;
  std::vector<Detour> all;
  for (const TripAudit& audit : audits) {
    for (const Detour& detour : audit.detours) {
      const Route edges =
          edges_of(rows, audit.trip).subspan(detour.leaves, detour.rejoins - detour.leaves + 1);
      table.trips.add(audit.trip.id, edges, kNoTime, audit.trip.vehicle);
      all.push_back(detour);
    }
  }
  table.columns = {column_of("leaves", all, [](const Detour& detour) { return detour.leaves + 1; }),
                   column_of("rejoins", all, [](const Detour& detour) { return detour.rejoins + 1; }),
                   column_of("extra_m", all, &Detour::extra_metres),
                   column_of("detour_score", all, &Detour::score)};
  add_vehicle_column(table.trips, table.columns);
  return table;
}

struct Totals {
  std::string_view vehicle;
  std::size_t trips = 0, flagged = 0, explained = 0;
  double driven = 0, expected = 0, flagged_excess = 0;  // Of the trips that have a plan.
};

std::vector<TripColumn> vehicle_table(const std::vector<TripAudit>& audits) {
  Vocabulary vehicles;
  std::vector<Totals> all;
  for (const TripAudit& audit : audits) {
    const Index number = vehicles.add(audit.trip.vehicle);
    Totals& totals = number < all.size() ? all[number] : all.emplace_back(Totals{audit.trip.vehicle});
    ++totals.trips;
    totals.flagged += is_flagged(audit) ? 1 : 0;
    totals.explained += audit.finding == Finding::kStop ? 1 : 0;
    if (!audit.expected) continue;
    const double driven = std::round(audit.trip.metres), expected = std::round(audit.expected->length);
    totals.driven += driven;
    totals.expected += expected;
    totals.flagged_excess += is_flagged(audit) ? driven - expected : 0;
  }
  std::ranges::stable_sort(all, std::greater(), &Totals::flagged_excess);
  return {column_of("vehicle_id", all, &Totals::vehicle),
          column_of("trips", all, &Totals::trips),
          column_of("flagged", all, &Totals::flagged),
          column_of("explained_by_stops", all, &Totals::explained),
          column_of("driven_m", all, &Totals::driven),
          column_of("expected_m", all, &Totals::expected),
          column_of("excess_m", all, [](const Totals& totals) { return totals.driven - totals.expected; }),
          column_of("flagged_excess_m", all, &Totals::flagged_excess)};
}

Json describe_stops(const DrivenTrip& trip) {
  Json stops = Json::array();
  for (const Stop& stop : trip.stops)
    stops.push_back({{"lon", stop.place.lon},
                     {"lat", stop.place.lat},
                     {"time", stop.time},
                     {"seconds", std::round(stop.seconds)}});
  return stops;
}

}  // namespace

Scores score_trips(const Model& model, const TripInput& input) {
  const std::vector<TripAudit> audits = audit(model, input);
  return {trip_table(model, input.trips, audits), detour_table(input.trips, audits), vehicle_table(audits),
          why_no_flags(model)};
}

Scores score_trips(const Model& model, const Trips& trips) {
  return score_trips(model, TripInput{trips, {}});
}

Json Scores::summary() const {
  const auto& findings =
      std::get<Texts>(std::ranges::find(trips.columns, "finding", &TripColumn::name)->values);
  const auto count = [&](Finding finding) {
    std::size_t found = 0;
    for (std::size_t row = 0; row < findings.size(); ++row)
      found += text_at(findings, row) == kFindings[static_cast<std::size_t>(finding)] ? 1 : 0;
    return found;
  };
  Json fields{{"trips", trips.trips.size()},
              {"nll_per_trip", trips.total("nll") / trips.trips.size()},
              {"flagged", count(Finding::kDetour)},
              {"explained_by_stops", count(Finding::kStop)},
              {"unchecked", count(Finding::kUnchecked)},
              {"detours", detours.trips.size()},
              {"extra_m", trips.total("extra_m")},
              {"driven_m", trips.total("driven_m")},
              {"excess_m", trips.total("excess_m")}};
  if (!why_no_flags.empty()) fields["no_flags"] = why_no_flags;
  return fields;
}

Json describe_scores(const Model& model, const TripInput& input) {
  const Network& network = *model.network;
  const std::vector<TripAudit> audits = audit(model, input);
  Json trips = trip_table(model, input.trips, audits).rows(network);
  for (std::size_t i = 0; i < audits.size(); ++i) {
    Json& trip = trips[i];
    trip.erase("stop_places");
    trip["stops"] = describe_stops(audits[i].trip);
    trip["detours"] = detour_table(input.trips, {&audits[i], 1}).rows(network);
    for (Json& detour : trip["detours"]) {
      detour.erase("trip_id");
      detour.erase("vehicle_id");
    }
    trip["expected_edges"] =
        edge_ids(network, audits[i].expected ? Route(audits[i].expected->edges) : Route());
  }
  const std::vector<TripColumn> totals = vehicle_table(audits);
  Json answer{{"trips", std::move(trips)}, {"vehicles", Json::array()}};
  for (std::size_t row = 0; row < std::get<Texts>(totals[0].values).size(); ++row) {
    Json& vehicle = answer["vehicles"].emplace_back();
    for (const TripColumn& column : totals) vehicle[column.name] = column.at(row);
  }
  if (const std::string why = why_no_flags(model); !why.empty()) answer["no_flags"] = why;
  return answer;
}

}  // namespace onward::routes
