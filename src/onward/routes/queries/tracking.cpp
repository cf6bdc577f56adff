#include "onward/routes/queries/tracking.h"

#include <nlohmann/json.hpp>

#include "onward/base/parallel.h"
#include "onward/base/request_error.h"
#include "onward/routes/audit/driven.h"
#include "onward/routes/queries/times.h"

namespace onward::routes {
namespace {

// Drivers often take another route than the plan's that is as good, which is not worth a dispatcher's call.
constexpr double kLeastExcessMetres = 200, kLeastExcessShare = 0.1;
// A last fix that no road explains, and that lies further than this from the match, is not just noise.
constexpr double kLostMetres = 100;
// Times before this count from some start of the caller's own, and show no hour.
constexpr double kEarliestDate = 1e8;

// Where a vehicle is.
struct Position {
  Snap snap;
  std::vector<Index> edges;  // That it drove to get there, as far back as they connect.
  bool heading_known = true;
  bool off_map = false;  // It has driven on from there, to where no road is near.
};

std::optional<Position> position_of(const Network& network, const TraceMatch& match, const Fix& latest) {
  std::optional<Position> matched;
  if (!match.pieces.empty()) {
    const Piece& piece = match.pieces.back();
    Snap snap = snap_at(network, piece.edges.back(), piece.to_offset);
    snap.distance = distance(snap.point, latest.place);
    matched = Position{snap, piece.edges};
    if (match.fixes.back().matched() || snap.distance <= kLostMetres ||
        match.fixes.back().fate == FixMatch::Fate::kSpike)
      return matched;
    matched->off_map = true;
  }
  const std::vector<Snap> nearest = nearest_roads(network, {.point = latest.place}, 1);
  return nearest.empty() ? matched : Position{nearest[0], {nearest[0].edge}, false};
}

class Tracker {
 public:
  Tracker(const Navigator& navigator, const Booking& booking)
      : navigator_(navigator), model_(navigator.model()), network_(*model_.network), booking_(booking) {
    if (!booking.to.empty()) booked_ = navigator.place_of(booking.to, "to");
    for (const std::string& id : booking.route) given_route_.push_back(navigator.edge_named(id, "route"));
    if (!booked_ && !given_route_.empty()) booked_ = Place{.edge = given_route_.back()};
  }

  Json follow(const DrivenTrip& trip, const TraceMatch& match, const Fix& latest) const {
    const std::optional<Position> position = position_of(network_, match, latest);
    if (!position) return Json::object({{"position", nullptr}});
    const double now = latest.time >= kEarliestDate ? latest.time : kNoTime;
    const Json destinations = likely_destinations(*position);
    std::optional<Place> goal = booked_;
    if (!goal && !destinations.empty()) goal = Place{.edge = navigator_.edge_named(destinations[0]["id"])};
    const std::optional<Itinerary> rest =
        goal && !position->off_map ? rest_of(trip, *position, *goal, now) : std::nullopt;

    Json answer{{"position", describe_position(*position)},
                {"next", next_roads(*position, booked_ ? rest : std::nullopt)},
                {"destinations", destinations},
                {"arrival", rest ? describe_arrival(*rest, now) : Json()},
                {"off_map", position->off_map},
                {"driven_m", std::round(trip.metres)},
                {"excess_m", nullptr},
                {"off_route", nullptr}};
    if (booked_) compare_with_plan(trip, *position, rest, answer);
    if (!model_.times.learned()) answer["no_times"] = timing::kNoTimes;
    return answer;
  }

 private:
  std::optional<Itinerary> plan(const Journey& journey) const {
    Plans plans = plan_journey(model_, journey, {.use_corrections = booking_.use_corrections});
    if (plans.refusal && plans.refusal->why == Refusal::kNoRoad && plans.refusal->place == 1 && booked_ &&
        booked_->edge == kNoEdge)
      throw RequestError(RequestError::kNotFound, "no road is within {} m of {}", kFurthestRoad, booking_.to)
          .about("to");
    return plans.routes.empty() ? std::nullopt : std::optional(std::move(plans.routes[0]));
  }

  std::optional<Itinerary> rest_of(const DrivenTrip& trip, const Position& position, const Place& goal,
                                   double now) const {
    Journey journey{{{.edge = position.snap.edge, .offset = position.snap.offset}, goal},
                    now,
                    std::string(trip.vehicle),
                    trip.metres > kLostMetres};
    if (position.heading_known) {
      if (std::optional<Itinerary> route = plan(journey)) return route;
    }
    // Its own road may be one that a plan must not take.
    journey.places[0] = {.point = position.snap.point};
    return plan(journey);
  }

  std::vector<std::string> ids_of(const Position& position) const {
    constexpr std::size_t kMostEdges = 2000;
    return edge_ids(network_, Route(position.edges).last(std::min(position.edges.size(), kMostEdges)));
  }

  Json likely_destinations(const Position& position) const {
    if (model_.zones.edges.empty()) return Json::array();
    return navigator_.destinations(ids_of(position), booking_.k)["destinations"];
  }

  Json next_roads(const Position& position, const std::optional<Itinerary>& rest) const {
    const Settings& settings = model_.settings();
    const Index goal = rest && settings.destination ? rest->legs.back().to.edge : kNoEdge;
    if (goal == position.snap.edge || (goal == kNoEdge && settings.needs_destination())) return Json::array();
    const bool leads = goal != kNoEdge && network_.derived<Reach>().leads(position.snap.edge, goal);
    if (!leads && settings.needs_destination()) return Json::array();
    return navigator_.next(ids_of(position), leads ? std::string(network_.edge_ids()[goal]) : "")["edges"];
  }

  Json describe_position(const Position& position) const {
    const Snap& snap = position.snap;
    Json object{{"edge", network_.edge_ids()[snap.edge]},
                {"offset_m", std::round(snap.offset)},
                {"lon", snap.point.lon},
                {"lat", snap.point.lat},
                {"distance_m", std::round(snap.distance)},
                {"heading_known", position.heading_known}};
    if (!network_.name(snap.edge).empty()) object["name"] = network_.name(snap.edge);
    return object;
  }

  Json describe_arrival(const Itinerary& rest, double now) const {
    Json object{{"booked", booked_.has_value()},
                {"edges", edge_ids(network_, rest.edges())},
                {"length_m", std::round(rest.length())}};
    if (!model_.times.learned()) return object;
    object.update(describe_duration(rest.duration));
    if (!std::isnan(now)) object["time"] = model_.times.zone().format(now + rest.duration.median);
    return object;
  }

  void compare_with_plan(const DrivenTrip& trip, const Position& position,
                         const std::optional<Itinerary>& rest, Json& answer) const {
    const auto is_on = [&](const std::vector<Index>& route) {
      return position.snap.distance <= kLostMetres && std::ranges::any_of(route, [&](Index edge) {
               return edge == position.snap.edge ||
                      (!position.heading_known && network_.is_u_turn(edge, position.snap.edge));
             });
    };
    if (!given_route_.empty()) answer["off_route"] = !is_on(given_route_);
    const std::optional<Itinerary> whole = rest ? plan({{trip.from, *booked_}}) : std::nullopt;
    if (!whole) return;
    const double excess = trip.metres + rest->length() - whole->length();
    answer["excess_m"] = std::round(excess);
    if (given_route_.empty())
      answer["off_route"] = !is_on(whole->edges()) &&
                            excess > std::max(kLeastExcessMetres, kLeastExcessShare * whole->length());
  }

  const Navigator& navigator_;
  const Model& model_;
  const Network& network_;
  const Booking& booking_;
  std::optional<Place> booked_;
  std::vector<Index> given_route_;
};

}  // namespace

std::vector<Json> track(const Navigator& navigator, Traces traces, const Booking& booking) {
  if (navigator.model().grid)
    throw RequestError(RequestError::kUnsupported,
                       "a model on a grid has no roads to track on; train one on a map");
  const TripInput input = trips_of(*navigator.model().network, std::move(traces));
  const Tracker tracker(navigator, booking);
  const std::vector<DrivenTrip> trips = driven_trips(*navigator.model().network, input);
  std::vector<Json> answers(trips.size());
  parallel_tasks(answers.size(), [&](std::size_t trace) {
    answers[trace] = tracker.follow(trips[trace], input.matches[trace], input.traces.fixes[trace].back());
  });
  return answers;
}

}  // namespace onward::routes
