#include "onward/queries/fleet.h"

#include "onward/base/request_error.h"
#include "onward/routes/audit/scores.h"
#include "onward/routes/queries/times.h"
#include "onward/trips/trip_reader.h"

namespace onward::queries {
namespace {

void add_trace(Traces& traces, std::string_view id, std::vector<Fix> fixes, std::string_view vehicle) {
  traces.add(id, in_order_of_time(std::move(fixes)), vehicle);
}

// On a grid, the moves between its cells.
TripInput input_of(const routes::Model& model, Traces traces) {
  if (!model.grid) return trips_of(*model.network, std::move(traces));
  return trips_on_grid(*model.grid, *model.network, {std::move(traces), {}}, {});
}

Json scores_of(const routes::Model& model, const TripInput& input) {
  if (model.thresholds.empty())
    throw RequestError(RequestError::kUnsupported,
                       "this is a checkpoint, which has no threshold for detours yet; finish its training");
  return describe_scores(model, input);
}

Keys audit_keys() {
  const Keys detour{{"edges", "string[]"},
                    {"leaves", "integer", "The place in the trip, from 1, of the last edge before it"},
                    {"rejoins", "integer", "That of the first edge after it"},
                    {"extra_m", "number"},
                    {"detour_score", "number"}};
  const Keys stop{{"lon", "number"}, {"lat", "number"}, {"time", "number"}, {"seconds", "number"}};
  return {{"edges", "string[]", "Those of all its pieces"},
          {"length_m", "number", "Of those edges, whole"},
          {"nll", "number", "Minus the log of its probability, in nats"},
          {"detour_score", "number", "Of its worst stretch"},
          {"threshold", "number?", "Above which a stretch is flagged, or null if the model flags none"},
          {"flagged", "boolean", "Whether the finding is a detour"},
          {"extra_m", "number", "What the flagged stretches add"},
          {"detours", "object[]", "The flagged stretches", detour},
          {"score", "number", "Rank trips by this. Above 1, it is a detour"},
          {"finding", "string", "usual, detour, stop if its stops explain the way, or unchecked"},
          {"driven_m", "number", "From its first fix to its last"},
          {"expected_m", "number?", "The length of the plan between those, if there is one"},
          {"excess_m", "number?", "The difference"},
          {"driven_s", "number?", "What it took"},
          {"expected_s", "number?", "The plan's median"},
          {"stops", "object[]", "Where it stood for two minutes or more", stop},
          {"stopped_s", "number", "Their sum"},
          {"pieces", "integer", "How many it was matched in"},
          {"expected_edges", "string[]", "The plan"}};
}

Keys track_keys() {
  const Keys position{{"edge", "string"}, {"offset_m", "number"},   {"lon", "number"},
                      {"lat", "number"},  {"distance_m", "number"}, {"heading_known", "boolean"},
                      {"name?", "string"}};
  const Keys arrival{{"booked", "boolean"},     {"edges", "string[]"},         {"length_m", "number"},
                     {"duration_s?", "number"}, {"duration_p10_s?", "number"}, {"duration_p90_s?", "number"},
                     {"time?", "string"}};
  return {{"position", "object", "On the road, and its distance from the last fix", position},
          {"next", "object[]", "The roads that may follow, the likeliest first", edge_keys()},
          {"destinations", "object[]", "From the trip so far alone, the likeliest first", edge_keys()},
          {"arrival", "object?", "The rest of the way to the booked destination, or else to the likeliest",
           arrival},
          {"off_map", "boolean",
           "No road is near the last fix. The position is then the last known, and there is no arrival"},
          {"driven_m", "number", "So far"},
          {"excess_m", "number?", "By how much the trip will be longer than the plan from its first fix"},
          {"off_route", "boolean?",
           "It is off the given route. With none, it is off that plan, and the excess is over 200 m and 10%"},
          {"no_times?", "string", "Why there are no durations, if so"}};
}

}  // namespace

Answer Time::answer(const Engine& engine) const {
  const timing::TravelTimes& times = learned_times(engine.navigator().model());
  const std::vector<Index> path = engine.navigator().trip_of(edges);
  const double start = engine.navigator().departure(depart);
  const timing::Leg leg{.edges = path, .depart = start, .vehicle = vehicle, .under_way = under_way};
  const timing::Duration duration = times.of(leg, timing::Basis::kPath);
  Json result = routes::describe_duration(duration);
  if (!depart.empty()) result["arrival"] = times.zone().format(start + duration.median);
  return {.json = std::move(result)};
}

Answer Track::answer(const Engine& engine) const {
  const Network& network = *model_with_geometry(engine).network;
  Traces traces;
  add_trace(traces, "", fixes, vehicle);
  Json result = std::move(track(engine.navigator(), std::move(traces), booking)[0]);
  if (result["position"].is_null()) refuse_off_map(network, fixes);
  return {.json = std::move(result)};
}

Answer Score::answer(const Engine& engine) const {
  const routes::Model& model = engine.navigator().model();
  if (edges.empty() == fixes.empty() || edges.size() + fixes.size() < 2)
    throw RequestError(RequestError::kBadValue,
                       "give the trip as edges or as fixes, and two or more of them");
  TripInput input;
  if (fixes.empty()) {
    TripReader reader(*model.network, {});
    reader.add("1", engine.navigator().trip_of(edges), kNoTime);
    if (reader.trips.size() == 0)
      throw RequestError(RequestError::kNotFound, "the trip makes no legal turn to score").about("edges");
    input.trips = std::move(reader.trips);
  } else {
    Traces traces;
    add_trace(traces, "1", fixes, "");
    input = input_of(model_with_geometry(engine), std::move(traces));
  }
  Json scores = scores_of(model, input), result = std::move(scores["trips"][0]);
  if (!fixes.empty() && result["finding"] == "unchecked") refuse_off_map(*model.network, fixes);
  result.erase("trip_id");
  if (scores.contains("no_flags")) result["no_flags"] = scores["no_flags"];
  return {.json = std::move(result)};
}

Answer Audit::answer(const Engine& engine) const {
  const routes::Model& model = model_with_geometry(engine);
  Traces traces;
  for (const Trip& trip : trips)
    add_trace(traces, trip.trip_id.empty() ? std::to_string(traces.size() + 1) : trip.trip_id, trip.fixes,
              trip.vehicle_id);
  return {.json = scores_of(model, input_of(model, std::move(traces)))};
}

std::vector<Query> fleet_queries() {
  const Key no_flags{"no_flags?", "string", "Why the model flags none, if so"};
  Keys score = audit_keys(), trip = audit_keys();
  score.push_back(no_flags);
  trip.insert(trip.end(), {{"trip_id", "string"}, {"vehicle_id?", "string"}});
  const Keys vehicle{{"vehicle_id", "string"}, {"trips", "integer"},
                     {"flagged", "integer"},   {"explained_by_stops", "integer"},
                     {"driven_m", "number"},   {"expected_m", "number"},
                     {"excess_m", "number"},   {"flagged_excess_m", "number"}};
  return {
      {"time",
       "How long a given path takes",
       make_request<Time>,
       {{"duration_s", "number", "The median"},
        {"duration_p10_s", "number", "One trip in ten is quicker"},
        {"duration_p90_s", "number", "One in ten is slower"},
        {"arrival?", "string", "The departure plus the median, on the fleet's clocks"}}},
      {"track", "Where a vehicle is, where it is going and when it will arrive", make_request<Track>,
       track_keys()},
      {"score", "How a trip compares with the expected route, and its detours", make_request<Score>, score},
      {"audit",
       "The same for many trips, with totals by vehicle",
       make_request<Audit>,
       {{"trips", "object[]", "In the order given", trip},
        {"vehicles", "object[]", "The one with the most metres in excess on flagged trips first", vehicle},
        no_flags}}};
}

}  // namespace onward::queries
