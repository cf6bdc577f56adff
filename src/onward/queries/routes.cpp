#include "onward/queries/routes.h"

#include "onward/base/request_error.h"
#include "onward/match/matcher.h"
#include "onward/report/roads.h"

namespace onward::queries {
namespace {

Json describe_route(const Network& network, routes::Route route) {
  return {{"edges", routes::edge_ids(network, route)}, {"length_m", network.length(route)}};
}

Json match_to_roads(const Network& network, const std::vector<Fix>& fixes) {
  const TraceMatch found = Matcher(network).match(fixes);
  if (found.pieces.empty() && found.off_road > found.stray) refuse_off_map(network, fixes);
  if (found.pieces.empty())
    throw RequestError(RequestError::kNotFound, "{}",
                       found.moved ? "no route fits the trace" : "the trace does not move");
  Json pieces = Json::array();
  for (const Piece& piece : found.pieces)
    pieces.emplace_back(describe_route(network, piece.edges))
        .update({{"confidence", piece.confidence}, {"fixes", piece.fixes}});
  return {
      {"pieces", std::move(pieces)},
      {"explained", found.explained},
      {"starts_late", found.starts_late},
      {"cut_short", found.cut_short},
      {"dropped_fixes", {{"spikes", found.spikes}, {"off_road", found.off_road}, {"stray", found.stray}}}};
}

Json match_to_cells(const routes::Grid& grid, const Network& network, const std::vector<Fix>& fixes) try {
  TraceInput input;
  input.traces.add("", fixes);
  const Trips trips = trips_on_grid(grid, network, input, {}).trips;
  Json pieces = Json::array();
  for (std::size_t row = 0; row < trips.size(); ++row)
    pieces.push_back(describe_route(network, trips.edges[row]));
  return {{"pieces", std::move(pieces)}};
} catch (const InputError& error) {
  throw RequestError(RequestError::kNotFound, "{}", error.what());
}

Keys joined(Keys first, const Keys& second) {
  first.append_range(second);
  return first;
}

Keys route_with(Keys figures) {
  figures.insert(figures.begin(), {{"edges", "string[]", "In the order of driving"},
                                   {"length_m", "number", "Of what is driven of them"}});
  return figures;
}

}  // namespace

const routes::Model& model_with_geometry(const Engine& engine) {
  const routes::Model& model = engine.navigator().model();
  if (!model.network->has_geometry())
    throw RequestError(RequestError::kUnsupported, "the model's network has no coordinates");
  return model;
}

std::vector<Fix> in_order_of_time(std::vector<Fix> fixes) {
  if (std::ranges::all_of(fixes, &Fix::is_timed)) std::ranges::stable_sort(fixes, {}, &Fix::time);
  return fixes;
}

void refuse_off_map(const Network& network, std::span<const Fix> fixes) {
  if (fits_when_swapped(network, fixes))
    throw RequestError(RequestError::kBadValue, "the fixes have latitude and longitude swapped");
  throw RequestError(
      RequestError::kNotFound,
      "the trace is off the map: it starts at {:.4f},{:.4f} and the map is around {:.4f},{:.4f} (lon,lat)",
      fixes[0].place.lon, fixes[0].place.lat, network.start(0).lon, network.start(0).lat);
}

Keys edge_keys() {
  return {{"id", "string"},
          {"probability?", "number"},
          {"name?", "string"},
          {"lon?", "number", "Of its end"},
          {"lat?", "number"}};
}

Fields fields_of(routes::Conditions& conditions) {
  return {
      Field{"depart", &conditions.depart,
            "When to leave: now, seconds since 1970, or a date and time, by default on the fleet's clocks"},
      Field{"use_corrections", &conditions.use_corrections,
            "Also take the roads that the fleet's traces opened"},
      Field{"radius", &conditions.radius, "How many metres from a place its road may lie"}.range(1, 100'000),
      Field{"close_edges", &conditions.close_edges, "Keep off these edges"}.range(
          0, routes::Navigator::kLongestTrip),
      Field{"close_ways", &conditions.close_ways, "Keep off these OpenStreetMap ways"}.range(
          0, routes::Navigator::kLongestTrip),
      Field{"close_areas", &conditions.close_areas,
            "Keep off every edge that touches these polygons: WKT, GeoJSON or [[lon, lat], ...]"}
          .range(0, 100)
          .one_at_a_time()};
}

Fields fields_of(routes::Wishes& wishes) {
  return Fields{Field{"via", &wishes.via, "Places to pass on the way, in order"}.range(0, 100),
                Field{"from_heading", &wishes.from_heading,
                      "Start on a road that runs within 60 degrees of this, clockwise from north"}
                    .range(0, 360),
                Field{"to_heading", &wishes.to_heading, "End on one, likewise"}.range(0, 360),
                whose_pace(wishes.vehicle)} +
         fields_of(wishes.conditions);
}

Answer Next::answer(const Engine& engine) const { return {.json = engine.navigator().next(edges, to)}; }

Answer Plan::answer(const Engine& engine) const {
  Answer answer{.routes = engine.navigator().plan(from, to, k, wishes)};
  if (shortest) answer.json["shortest"] = Shortest{from, to, wishes}.answer(engine).json;
  return answer;
}

Answer Shortest::answer(const Engine& engine) const {
  const routes::Navigator& navigator = engine.navigator();
  return {.json = describe(navigator.model(), navigator.shortest(from, to, wishes))};
}

Fields TravelMatrix::fields() {
  constexpr std::size_t kMostPlaces = 100'000;
  return Fields{Field{"from", &from, "The places of the rows, each an edge id or lon,lat"}
                    .required()
                    .range(1, kMostPlaces)
                    .in_python("origins"),
                Field{"to", &to, "Those of the columns (default: the same)"}
                    .range(1, kMostPlaces)
                    .in_python("destinations")} +
         fields_of(conditions);
}

Answer TravelMatrix::answer(const Engine& engine) const {
  const routes::Navigator& navigator = engine.navigator();
  const auto places_of = [&](const Ids& texts, const char* option) {
    std::vector<routes::Place> places;
    for (const std::string& text : texts) places.push_back(navigator.place_of(text, option));
    return places;
  };
  const std::vector<routes::Place> rows = places_of(from, "from");
  return {.json = describe(navigator.model(),
                           navigator.matrix(rows, to ? places_of(*to, "to") : rows, conditions))};
}

Answer Sample::answer(const Engine& engine) const {
  return {.routes = engine.navigator().sample(count, seed, from, to)};
}

Answer Destination::answer(const Engine& engine) const {
  return {.json = engine.navigator().destinations(edges, k)};
}

Answer Match::answer(const Engine& engine) const {
  const routes::Model& model = model_with_geometry(engine);
  const std::vector<Fix> trace = in_order_of_time(fixes);
  return {.json = model.grid ? match_to_cells(*model.grid, *model.network, trace)
                             : match_to_roads(*model.network, trace)};
}

Answer Roads::answer(const Engine& engine) const {
  const routes::TurnCounts& turn_counts = model_with_geometry(engine).turn_counts;
  if (west > east || south > north)
    throw InputError(
        "the area is empty: its west must not be greater than its east, nor its south than its north");
  if (!edges) return {.json = report::roads_within(turn_counts, {{west, south}, {east, north}})};
  Json named = Json::array();
  for (const std::string& id : *edges)
    named.push_back(report::describe_road(turn_counts, engine.navigator().edge_named(id)));
  return {.json = {{"roads", std::move(named)}, {"complete", true}}};
}

std::size_t Roads::rows(const Engine& engine) const {
  return edges ? edges->size()
               : std::min(engine.navigator().model().network->edge_count(), report::kMostRoads);
}

std::vector<Query> route_queries() {
  const Keys edge = edge_keys();
  const Keys snap{{"edge", "string"},
                  {"offset_m", "number", "From the edge's start"},
                  {"distance_m", "number", "From the place that was asked for"},
                  {"lon?", "number"},
                  {"lat?", "number"},
                  {"name?", "string"}};
  const Keys durations{{"duration_s", "number?", "The median, or null if the model has no times"},
                       {"duration_p10_s", "number?", "One trip in ten is quicker"},
                       {"duration_p90_s", "number?", "One in ten is slower"}};
  const Keys itinerary = joined(
      durations,
      {{"uses_corrections", "boolean", "Whether it takes a road or turn that only the fleet's traces opened"},
       {"places", "object[]", "Where on the roads it starts, passes each via point and ends", snap},
       {"legs", "object[]", "From each of those to the next", joined({{"length_m", "number"}}, durations)},
       {"streets", "object[]", "In the order of driving", {{"name", "string"}, {"length_m", "number"}}},
       {"geometry?", "object", "A GeoJSON LineString", {{"type", "string"}, {"coordinates", "number[][]"}}}});
  const Key no_times{"no_times?", "string", "Why there are no durations, if so"};
  const Keys plan = route_with(
      {{"rank", "integer"},
       {"probability", "number"},
       {"log_probability", "number"},
       {"fallback", "boolean", "The model strayed, and the route was finished along the usual way"}});
  const Keys piece = route_with({{"confidence?", "number", "From 0 to 1"}, {"fixes?", "integer"}});
  const Keys road{{"id", "string"},
                  {"trips", "integer", "How many training trips turned off it"},
                  {"line", "number[][]", "Pairs of lon, lat"},
                  {"name?", "string"}};
  return {{"next",
           "The probability of each next edge of a trip",
           make_request<Next>,
           {{"edges", "object[]", "The likeliest first", edge}}},
          {"plan",
           "The routes that drivers would most likely take",
           make_request<Plan>,
           {{"routes", "object[]", "The likeliest first", joined(plan, itinerary)},
            no_times,
            {"shortest?", "object", "If it was asked for", route_with(itinerary)}}},
          {"shortest", "The shortest legal route between two places", make_request<Shortest>,
           route_with(itinerary)},
          {"matrix",
           "The duration and length of the usual way from each of some places to each of others",
           make_request<TravelMatrix>,
           {{"durations_s", "number?[][]", "Medians, a list for each of from. Null where no route leads"},
            {"lengths_m", "number?[][]", "Likewise"},
            {"from", "object?[]", "The likeliest road at each place, or null if none is near"},
            {"to", "object?[]", "Likewise"},
            no_times}},
          {"sample",
           "Realistic trips for a simulation. An end that is left out is drawn from the training trips",
           make_request<Sample>,
           {{"routes", "object[]", "The trips", plan}}},
          {"destination",
           "Where a trip under way is likely to end",
           make_request<Destination>,
           {{"destinations", "object[]", "The likeliest first", edge},
            {"central?", "object", "The guess with the least expected distance", edge}}},
          {"match",
           "The roads that a GPS trace drove along",
           make_request<Match>,
           {{"pieces", "object[]", "Its connected stretches", piece},
            {"explained?", "number", "The share of the trace's length that is in them"},
            {"starts_late?", "boolean", "Whether the trace runs for some way before the first"},
            {"cut_short?", "boolean", "Whether it runs on after the last, as when it leaves the map"},
            {"dropped_fixes?", "object", "Counts by cause"}}},
          {"roads",
           "The shapes of the roads in an area, for a map",
           make_request<Roads>,
           {{"roads", "object[]", "The busiest first", road},
            {"complete", "boolean", "False if only the 20,000 busiest are given"}}}};
}

}  // namespace onward::queries
