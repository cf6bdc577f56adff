// The navigator's plans and matrices.
#include <nlohmann/json.hpp>

#include "onward/base/request_error.h"
#include "onward/routes/planning/closing.h"
#include "onward/routes/queries/navigator.h"

namespace onward::routes {
namespace {

// Blames an option for whatever the work refuses.
template <class Work>
auto blaming(const char* option, RequestError::Kind kind, const Work& work) try {
  return work();
} catch (const InputError& error) {
  throw RequestError(kind, "{} cannot be used: {}", option, error.what()).about(option);
}

// An area that closes nothing is a mistake, which must not pass for a route that keeps off it.
void close_or_refuse(const Network& network, std::vector<Polygon> area, Closures& closures) {
  const auto close_all = [&] {
    return std::ranges::count_if(
               area, [&](const Polygon& polygon) { return close_area(network, polygon, closures); }) > 0;
  };
  if (close_all()) return;
  for (Polygon& polygon : area) {
    for (LonLat& corner : polygon.values) std::swap(corner.lon, corner.lat);
  }
  throw InputError("an area touches no road{}",
                   close_all() ? ", as it has latitude and longitude swapped" : "");
}

const char* option_of(const Journey& journey, std::size_t place) {
  return place == 0 ? "from" : place + 1 == journey.places.size() ? "to" : "via";
}

std::string name_of_place(const Network& network, const Place& place) {
  return place.edge != kNoEdge ? fmt::format("edge '{}'", network.edge_ids()[place.edge])
                               : fmt::format("{},{}", place.point.lon, place.point.lat);
}

}  // namespace

PlanOptions Navigator::options_for(const Conditions& conditions) const {
  PlanOptions options{.use_corrections = conditions.use_corrections};
  for (const std::string& id : conditions.close_edges) options.closures.close(edge_named(id, "close_edges"));
  blaming("close_ways", RequestError::kNotFound,
          [&] { close_ways(network_, conditions.close_ways, options.closures); });
  for (const std::string& area : conditions.close_areas) {
    expect_geometry("close_areas");
    blaming("close_areas", RequestError::kBadValue,
            [&] { close_or_refuse(network_, parse_polygons(area), options.closures); });
  }
  return options;
}

double Navigator::departure(const std::string& depart) const {
  if (depart.empty()) return kNoTime;
  return blaming("depart", RequestError::kBadValue, [&] { return model_.times.zone().parse(depart); });
}

Journey Navigator::journey_for(const std::string& from, const std::string& to, const Wishes& wishes) const {
  Journey journey{{place_of(from, "from")}, departure(wishes.conditions.depart), wishes.vehicle};
  for (const std::string& via : wishes.via) journey.places.push_back(place_of(via, "via"));
  journey.places.push_back(place_of(to, "to"));
  for (Place& place : journey.places) place.radius = wishes.conditions.radius;
  journey.places.front().heading = wishes.from_heading;
  journey.places.back().heading = wishes.to_heading;
  return journey;
}

void Navigator::refuse_place(const Place& place, const char* option, const PlanOptions& options) const {
  const std::string name = name_of_place(network_, place);
  const auto refuse = [&](RequestError::Kind kind, const std::string& cause) {
    return RequestError(kind, "{} {}", option, cause).about(option);
  };
  const auto has_road = [&](LonLat point) {
    return in_degrees(point) && !nearest_roads(network_, {.point = point, .radius = place.radius}, 1).empty();
  };
  if (place.edge != kNoEdge) {
    throw refuse(
        RequestError::kNotFound,
        options.closures.closed(place.edge)
            ? fmt::format("is {}, which is closed", name)
            : fmt::format("is {}, which only the fleet's traces opened; allow corrections to use it", name));
  }
  if (has_road(place.point)) {
    throw refuse(RequestError::kNotFound,
                 fmt::format("has no open road within {} m of {}{}", place.radius, name,
                             place.heading ? " that runs along its heading" : ""));
  }
  if (has_road({place.point.lat, place.point.lon})) {
    throw refuse(RequestError::kBadValue, fmt::format("has latitude and longitude swapped; write {},{}",
                                                      place.point.lat, place.point.lon));
  }
  throw refuse(
      RequestError::kNotFound,
      fmt::format(
          "must be on the map, but no road is within {} m of {}; the model's network is around {:.3f},{:.3f}",
          place.radius, name, network_.end(0).lon, network_.end(0).lat));
}

Plans Navigator::plan_or_refuse(const Journey& journey, const PlanOptions& options) const {
  Plans plans = plan_journey(model_, journey, options);
  if (!plans.refusal) return plans;
  const std::size_t at = plans.refusal->place;
  if (plans.refusal->why == Refusal::kNoRoad)
    refuse_place(journey.places[at], option_of(journey, at), options);
  throw RequestError(RequestError::kNotFound, "{} cannot be reached from {}: no legal path joins them{}",
                     name_of_place(network_, journey.places[at + 1]),
                     name_of_place(network_, journey.places[at]),
                     options.closures.empty() ? "" : " past the closures");
}

RouteTable Navigator::plan(const std::string& from, const std::string& to, std::size_t k,
                           const Wishes& wishes) const {
  Journeys one;
  one.add("1", journey_for(from, to, wishes));
  PlanOptions options = options_for(wishes.conditions);
  options.k = k;
  return plan_table(model_, one, {plan_or_refuse(one.journeys.front(), options)});
}

RouteTable Navigator::plan(Journeys journeys, std::size_t k, const Conditions& conditions) const {
  const double depart = departure(conditions.depart);
  for (Journey& journey : journeys.journeys) {
    if (std::isnan(journey.depart)) journey.depart = depart;
    for (Place& place : journey.places) place.radius = conditions.radius;
  }
  PlanOptions options = options_for(conditions);
  options.k = k;
  RouteTable table = plan_trips(model_, journeys, options);
  // If none at all is on the map, the file is at fault.
  const auto has_route = [](const Itinerary& route) { return !route.legs.empty(); };
  if (std::ranges::any_of(table.itineraries, has_route)) return table;
  for (const Journey& journey : journeys.journeys) {
    if (journey.places.empty() || journey.places.front().edge != kNoEdge) continue;
    const Place start{.point = journey.places.front().point},
        swapped{.point = {start.point.lat, start.point.lon}};
    if (nearest_roads(network_, start, 1).empty() && in_degrees(swapped.point) &&
        !nearest_roads(network_, swapped, 1).empty())
      throw InputError("no trip starts near a road, as latitude and longitude are swapped");
    break;
  }
  return table;
}

Json Navigator::describe(const RouteTable& plans) const {
  Json routes = plans.itineraries.empty() ? plans.rows(network_) : Json::array();
  for (Json& route : routes) route.erase("trip_id");
  for (const Itinerary& route : plans.itineraries) {
    if (route.legs.empty()) continue;
    Json& described =
        routes.emplace_back(Json{{"edges", nullptr},
                                 {"rank", plans.columns.front().at(&route - plans.itineraries.data())},
                                 {"probability", std::exp(route.log_probability)},
                                 {"log_probability", route.log_probability},
                                 {"length_m", nullptr},
                                 {"fallback", route.fallback}});
    described.update(routes::describe(model_, route));
  }
  Json answer;
  answer["routes"] = std::move(routes);
  if (!plans.itineraries.empty() && !model_.times.learned()) answer["no_times"] = timing::kNoTimes;
  return answer;
}

Itinerary Navigator::shortest(const std::string& from, const std::string& to, const Wishes& wishes) const {
  PlanOptions options = options_for(wishes.conditions);
  options.method = Method::kShortest;
  return plan_or_refuse(journey_for(from, to, wishes), options).routes.front();
}

TravelMatrix Navigator::matrix(std::vector<Place> from, std::vector<Place> to,
                               const Conditions& conditions) const {
  if (from.empty() || to.empty() || from.size() > kMostCells / to.size()) {
    throw InputError("a matrix must have from 1 to {} pairs, not {} by {}; ask for it in parts", kMostCells,
                     from.size(), to.size());
  }
  for (std::vector<Place>* side : {&from, &to}) {
    for (Place& place : *side) place.radius = conditions.radius;
  }
  const PlanOptions options = options_for(conditions);
  TravelMatrix found = travel_matrix(model_, from, to, departure(conditions.depart), options);
  const auto is_lost = [](const Snap& snap) { return snap.edge == kNoEdge; };
  if (std::ranges::all_of(found.from, is_lost)) refuse_place(from.front(), "from", options);
  if (std::ranges::all_of(found.to, is_lost)) refuse_place(to.front(), "to", options);
  return found;
}

MatrixTable Navigator::matrix_table(const table::Source& from, const std::optional<table::Source>& to,
                                    const Conditions& conditions) const {
  MatrixTable table{read_places(network_, from), {}, {}};
  table.to = to ? read_places(network_, *to) : NamedPlaces{table.from.ids, table.from.places, {}};
  table.matrix = matrix(table.from.places, table.to.places, conditions);
  if (!model_.times.learned()) std::ranges::fill(table.matrix.seconds, NAN);
  return table;
}

}  // namespace onward::routes
