#include "onward/server/osrm/services.h"

#include "onward/match/matcher.h"
#include "onward/routes/planning/matrix.h"
#include "onward/routes/planning/planner.h"
#include "onward/server/body.h"
#include "onward/server/osrm/route_writer.h"
#include "onward/table/tenths.h"
#include "onward/table/text.h"

namespace onward::server::osrm {
namespace {

constexpr std::size_t kMostRoutePlaces = 500, kMostTablePlaces = 2000, kMostFixes = 5000, kMostNearest = 100,
                      kMostAlternatives = 10;

// What the services have in common.
struct Question {
  Question(const routes::Model& of, Url& from, std::size_t least, std::size_t most);

  // These two are for all but match.
  void take_places();
  void take_plan_options();

  // Adds the waypoints, unless they are not wanted.
  void add_waypoints(Json& answer, const char* key, Json waypoints) const {
    if (!skips_waypoints) answer[key] = std::move(waypoints);
  }
  Json waypoints_of(std::span<const routes::Snap> snaps) const;
  // The coordinates at which legs end.
  std::vector<std::size_t> take_stops() const;

  const routes::Model& model;
  const Network& network;
  Url& url;
  bool skips_waypoints;
  std::vector<routes::Place> places;
  routes::PlanOptions options;
  double depart = kNoTime;
};

Question::Question(const routes::Model& of, Url& from, std::size_t least, std::size_t most)
    : model(of), network(*of.network), url(from), skips_waypoints(url.take_flag("skip_waypoints")) {
  const std::size_t count = url.coordinates.size();
  if (count < least || count > most) {
    throw Error(count > most && most > 1 ? "TooBig" : "InvalidOptions",
                "{} takes from {} to {} coordinates, not {}", url.service, least, most, count);
  }
  // Hints only save OSRM time, and every road can be snapped to.
  url.take_list("hints");
  url.take_flag("generate_hints");
  url.take_choice("snapping", {"default", "any"});
  for (const std::string& approach : url.take_list("approaches")) {
    if (!approach.empty() && approach != "unrestricted")
      throw Error("InvalidQuery", "approaches={} is not supported", table::excerpt(approach));
  }
}

void Question::take_places() {
  const auto radiuses = url.take_list("radiuses"), bearings = url.take_list("bearings");
  for (std::size_t i = 0; i < url.coordinates.size(); ++i) {
    routes::Place& place = places.emplace_back();
    place.point = url.coordinates[i];
    place.radius =
        radiuses[i].empty() || radiuses[i] == "unlimited" ? HUGE_VAL : number_in("radiuses", radiuses[i], 0);
    if (std::string_view bearing = bearings[i]; !bearing.empty()) {
      place.heading = number_in("bearings", table::take_until(bearing, ','), 0, 360);
      place.heading_range = number_in("bearings", bearing, 0, 180);
    }
  }
}

void Question::take_plan_options() {
  options.use_corrections = url.take_flag("use_corrections");
  if (const auto text = url.take("depart")) depart = model.times.zone().parse(*text);
}

Json Question::waypoints_of(std::span<const routes::Snap> snaps) const {
  Json list = Json::array();
  for (const routes::Snap& snap : snaps) list.push_back(waypoint(network, snap));
  return list;
}

std::vector<std::size_t> Question::take_stops() const {
  std::vector<std::size_t> stops = url.take_indices("waypoints");
  if (stops.front() != 0 || stops.back() + 1 != url.coordinates.size() ||
      std::ranges::adjacent_find(stops, std::greater_equal()) != stops.end())
    throw Error("InvalidValue", "waypoints must rise from the first coordinate to the last");
  return stops;
}

// VROOM reads the number from these very words.
Error no_segment(std::size_t coordinate) {
  return {"NoSegment", "Could not find a matching segment for coordinate {}", coordinate};
}

TimedLeg with_times(const routes::Model& model, routes::Leg path, timing::Leg drive, timing::Basis basis) {
  drive.edges = path.edges;
  drive.from_offset = path.from.offset;
  drive.to_offset = path.to.offset;
  std::vector<float> seconds =
      path.length > 0 ? model.times.edge_seconds(drive, basis) : std::vector<float>(path.edges.size());
  return {std::move(path), std::move(seconds)};
}

std::string nearest(const routes::Model& model, Url& url) {
  Question question(model, url, 1, 1);
  question.take_places();
  const std::size_t count = count_in("number", url.take("number").value_or("1"), 1, kMostNearest);
  url.refuse_other_options();

  // The two directions of a road are one segment.
  std::vector<routes::Snap> roads;
  for (const routes::Snap& snap : nearest_roads(question.network, question.places[0], 2 * count)) {
    const auto is_opposite = [&](const routes::Snap& road) {
      return question.network.is_u_turn(road.edge, snap.edge);
    };
    if (roads.size() < count && std::ranges::none_of(roads, is_opposite)) roads.push_back(snap);
  }
  if (roads.empty()) throw no_segment(0);
  Json answer{{"code", "Ok"}};
  question.add_waypoints(answer, "waypoints", question.waypoints_of(roads));
  return text_of(answer);
}

std::vector<routes::Itinerary> plan_between(const Question& question, std::size_t first, std::size_t last) {
  const routes::Journey journey{{question.places.begin() + first, question.places.begin() + last + 1},
                                question.depart};
  routes::Plans plans = plan_journey(question.model, journey, question.options);
  if (!plans.refusal) return std::move(plans.routes);
  const std::size_t at = first + plans.refusal->place;
  if (plans.refusal->why == routes::Refusal::kNoRoad) throw no_segment(at);
  throw Error("NoRoute", "there is no route from coordinate {} to coordinate {}", at, at + 1);
}

// A vehicle may set off from a stop in either direction, so each leg is planned by itself.
routes::Itinerary plan_with_u_turns(Question question, std::span<const std::size_t> stops) {
  routes::Itinerary whole{};
  for (std::size_t i = 1; i < stops.size(); ++i) {
    const routes::Itinerary part = plan_between(question, stops[i - 1], stops[i]).front();
    whole.legs.append_range(part.legs);
    question.places[stops[i]].point = part.legs.back().to.point;
    question.places[stops[i]].radius = 1;
  }
  return whole;
}

std::string route(const routes::Model& model, Url& url) {
  Question question(model, url, 2, kMostRoutePlaces);
  question.take_places();
  question.take_plan_options();
  const RouteWriter writer(question.network, url);
  const std::vector<std::size_t> stops = question.take_stops();
  const bool may_turn = url.take_choice("continue_straight", {"default", "true", "false"}) == "false";
  const std::string asked = url.take("alternatives").value_or("false");
  const std::size_t alternatives = asked == "false"  ? 0
                                   : asked == "true" ? 1
                                                     : count_in("alternatives", asked, 0, kMostAlternatives);
  if (question.places.size() == 2) question.options.k = 1 + alternatives;
  url.refuse_other_options();

  const std::vector<routes::Itinerary> plans = may_turn && stops.size() > 2
                                                   ? std::vector{plan_with_u_turns(question, stops)}
                                                   : plan_between(question, 0, stops.back());
  Json answer{{"code", "Ok"}};
  for (const routes::Itinerary& plan : plans) {
    std::vector<TimedLeg> legs;
    double clock = question.depart;
    for (std::size_t i = 1; i < stops.size(); ++i) {
      routes::Itinerary part{};
      part.legs.assign(plan.legs.begin() + stops[i - 1], plan.legs.begin() + stops[i]);
      legs.push_back(with_times(model, part.whole(), {.depart = clock}, question.options.basis()));
      for (const float seconds : legs.back().seconds) clock += seconds;
    }
    answer["routes"].push_back(writer.route(legs));
  }
  std::vector<routes::Snap> snaps;
  snaps.reserve(stops.size());
  for (const std::size_t stop : stops)
    snaps.push_back(stop == 0 ? plans[0].legs[0].from : plans[0].legs[stop - 1].to);
  question.add_waypoints(answer, "waypoints", question.waypoints_of(snaps));
  return text_of(answer);
}

// As Json, a million cells would take longer than the search.
void append_cells(std::string& text, const char* key, std::span<const float> cells, std::size_t columns) {
  text += fmt::format(R"(,"{}":[[)", key);
  for (std::size_t i = 0; i < cells.size(); ++i) {
    text += i == 0 ? "" : i % columns == 0 ? "],[" : ",";
    table::append_tenths(text, cells[i], "null");
  }
  text += "]]";
}

std::string travel_table(const routes::Model& model, Url& url) {
  Question question(model, url, 1, kMostTablePlaces);
  question.take_places();
  question.take_plan_options();
  const std::vector<std::size_t> sources = url.take_indices("sources"),
                                 destinations = url.take_indices("destinations");
  const std::string_view annotations =
      url.take_choice("annotations", {"duration", "distance", "duration,distance", "distance,duration"});
  const double scale = number_in("scale_factor", url.take("scale_factor").value_or("1"), 1e-3, 1e3);
  const auto fallback = url.take("fallback_speed");
  const double fallback_speed = fallback ? number_in("fallback_speed", *fallback, 1e-3) : 0;
  const bool from_snaps = url.take_choice("fallback_coordinate", {"input", "snapped"}) == "snapped";
  url.refuse_other_options();

  const auto places_at = [&](const std::vector<std::size_t>& indices) {
    if (indices.size() > kMostTablePlaces)
      throw Error("TooBig", "a table may be {0} by {0}", kMostTablePlaces);
    std::vector<routes::Place> places;
    places.reserve(indices.size());
    for (const std::size_t index : indices) places.push_back(question.places[index]);
    return places;
  };
  const std::vector<routes::Place> from = places_at(sources), to = places_at(destinations);
  routes::TravelMatrix matrix = travel_matrix(model, from, to, question.depart, question.options);
  Json answer{{"code", "Ok"}};
  if (fallback) answer["fallback_speed_cells"] = Json::array();
  for (std::size_t row = 0, cell = 0; row < from.size(); ++row) {
    if (matrix.from[row].edge == kNoEdge) throw no_segment(sources[row]);
    for (std::size_t column = 0; column < to.size(); ++column, ++cell) {
      if (matrix.to[column].edge == kNoEdge) throw no_segment(destinations[column]);
      if (fallback && std::isnan(matrix.metres[cell])) {
        matrix.metres[cell] = from_snaps ? distance(matrix.from[row].point, matrix.to[column].point)
                                         : distance(from[row].point, to[column].point);
        matrix.seconds[cell] = matrix.metres[cell] / fallback_speed;
        answer["fallback_speed_cells"].push_back({row, column});
      }
      matrix.seconds[cell] *= scale;
    }
  }
  question.add_waypoints(answer, "sources", question.waypoints_of(matrix.from));
  question.add_waypoints(answer, "destinations", question.waypoints_of(matrix.to));
  std::string text = text_of(answer);
  text.pop_back();
  if (annotations != "distance") append_cells(text, "durations", matrix.seconds, to.size());
  if (annotations != "duration") append_cells(text, "distances", matrix.metres, to.size());
  return std::move(text) + "}";
}

std::vector<Fix> take_trace(Url& url) {
  std::vector<Fix> trace;
  for (const std::string& time : url.take_list("timestamps")) {
    trace.push_back(
        {url.coordinates[trace.size()], time.empty() ? kNoTime : number_in("timestamps", time, 0, 1e10)});
    if (trace.size() > 1 && trace.back().time < trace[trace.size() - 2].time)
      throw Error("InvalidValue", "timestamps must not fall, as that of coordinate {} does",
                  trace.size() - 1);
  }
  // The matcher finds the noise, the direction of travel, the gaps and the outliers from the trace itself.
  url.take_list("radiuses");
  url.take_list("bearings");
  url.take_choice("gaps", {"split", "ignore"});
  url.take_flag("tidy");
  return trace;
}

routes::Snap snap_of(const Network& network, const FixMatch& fix) {
  return routes::snap_at(network, fix.edge, fix.offset, fix.distance);
}

// From one fix of a piece to a later one.
routes::Leg leg_between(const Network& network, const Piece& piece, const FixMatch& from,
                        const FixMatch& to) {
  routes::Leg leg{snap_of(network, from),
                  snap_of(network, to),
                  {piece.edges.begin() + from.step, piece.edges.begin() + to.step + 1}};
  leg.length = metres_on(network, leg);
  return leg;
}

std::string match(const routes::Model& model, Url& url) {
  const Question question(model, url, 2, kMostFixes);
  const Network& network = question.network;
  const RouteWriter writer(network, url);
  const std::vector<std::size_t> stops = question.take_stops();
  const std::vector<Fix> trace = take_trace(url);
  url.refuse_other_options();

  const TraceMatch found = Matcher(network).match(trace);
  std::vector<std::vector<std::size_t>> fixes_of_piece(found.pieces.size());
  for (std::size_t i = 0; i < trace.size(); ++i) {
    if (found.fixes[i].matched()) fixes_of_piece[found.fixes[i].piece].push_back(i);
  }
  Json matchings = Json::array(), tracepoints = Json::array_t(trace.size());
  for (const std::vector<std::size_t>& fixes : fixes_of_piece) {
    if (fixes.size() < 2) continue;
    const Piece& piece = found.pieces[found.fixes[fixes[0]].piece];
    std::vector<TimedLeg> legs;
    std::size_t last = fixes.front();
    for (const std::size_t i : fixes) {
      const bool is_stop = i == fixes.front() || i == fixes.back() || std::ranges::binary_search(stops, i);
      if (is_stop && i != last) {
        const timing::Leg drive{
            .depart = trace[last].time, .under_way = !legs.empty(), .drives_on = i != fixes.back()};
        legs.push_back(with_times(model, leg_between(network, piece, found.fixes[last], found.fixes[i]),
                                  drive, timing::Basis::kPath));
        last = i;
      }
      tracepoints[i] = waypoint(network, snap_of(network, found.fixes[i]));
      tracepoints[i].update({{"matchings_index", matchings.size()},
                             {"waypoint_index", is_stop ? Json(legs.size()) : Json()},
                             {"alternatives_count", 0}});
    }
    matchings.emplace_back(writer.route(legs))["confidence"] = piece.confidence;
  }
  if (matchings.empty()) throw Error("NoMatch", "no two of the coordinates lie on one route");
  Json answer{{"code", "Ok"}, {"matchings", std::move(matchings)}};
  question.add_waypoints(answer, "tracepoints", std::move(tracepoints));
  return text_of(answer);
}

// OSRM passes over the profile, and so does this, unless it names a model or asks for what cannot be given.
std::shared_ptr<const queries::Engine> engine_for(const Models& models, const std::string& profile) {
  const bool is_name = std::ranges::any_of(
      models, [&](const ServedModel& model) { return model.kind() == "routes" && model.name() == profile; });
  if (!is_name && table::is_among(profile, {"foot", "walk", "walking", "bike", "bicycle", "cycling"}))
    throw Error("InvalidValue", "the profile {} is not supported, as a model knows only its fleet's trips",
                profile);
  if (!is_name && std::ranges::count(models, "routes", &ServedModel::kind) > 1)
    throw Error("InvalidValue", "there are several models of routes; give the name of one as the profile");
  return choose_model(models, "routes", is_name ? profile : "").state().engine;
}

std::string refusal(const char* code, const std::string& cause) {
  return text_of({{"code", code}, {"message", cause}});
}

}  // namespace

Response answer(const Models& models, const Request& request) try {
  static const std::map<std::string, std::string (*)(const routes::Model&, Url&)> services{
      {"nearest", nearest}, {"route", route}, {"table", travel_table}, {"match", match}};
  Url url(request.path + '?' + request.query);
  const auto service = services.find(url.service);
  if (service == services.end())
    throw Error("InvalidService", "the service {} is not supported", url.service);
  const auto engine = engine_for(models, url.profile);
  const routes::Model& model = engine->navigator().model();
  if (!model.network->has_geometry() || model.grid)
    throw Error("InvalidValue", "this model has no map of roads, so it cannot answer {}", url.service);
  return {200, service->second(model, url)};
} catch (const Error& error) {
  return {400, refusal(error.code(), error.what())};
} catch (const InputError& error) {
  return {400, refusal("InvalidValue", error.what())};
}

// OSRM has no codes for these, but its clients look for one in every answer.
std::string failure(int status, const std::string& cause) {
  return refusal(status == 503 ? "Busy" : status == 500 ? "InternalError" : "Refused", cause);
}

}  // namespace onward::server::osrm
