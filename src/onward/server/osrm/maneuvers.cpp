#include "onward/server/osrm/maneuvers.h"

#include <map>
#include <nlohmann/json.hpp>

#include "onward/server/osrm/route_writer.h"

namespace onward::server::osrm {
namespace {

// Degrees. A bend of less than the first is straight on.
constexpr double kSlight = 20, kPlain = 45, kSharp = 130;

long compass(double radians) { return std::lround(radians / kRadiansPerDegree + 720) % 360; }

double degrees_turned(const Network& network, Index from, Index to) {
  return std::abs(network.turn_angle(from, to)) / kRadiansPerDegree;
}

std::string modifier(const Network& network, Index from, Index to) {
  if (network.is_u_turn(from, to)) return "uturn";
  const double degrees = degrees_turned(network, from, to);
  if (degrees < kSlight) return "straight";
  const std::string side = network.turn_angle(from, to) > 0 ? "right" : "left";
  return degrees < kPlain ? "slight " + side : degrees < kSharp ? side : "sharp " + side;
}

bool is_ramp(const Network& network, Index edge) { return network.highway(edge).ends_with("_link"); }
bool is_fast_road(const Network& network, Index edge) {
  return network.road_class(edge) <= RoadClass::kTrunk && !is_ramp(network, edge);
}

}  // namespace

std::string_view maneuver_type(const Network& network, Index from, Index to) {
  const bool renamed = network.name(from) != network.name(to);
  if (network.is_u_turn(from, to)) return "continue";
  if (is_ramp(network, from) && is_fast_road(network, to)) return "merge";
  if (is_fast_road(network, from) && is_ramp(network, to)) return "off ramp";

  const double degrees = degrees_turned(network, from, to);
  double straightest_other = HUGE_VAL;
  for (const Index other : network.successors()[from]) {
    if (other != to && !network.is_u_turn(from, other) && !network.is_correction(other))
      straightest_other = std::min(straightest_other, degrees_turned(network, from, other));
  }
  if (degrees >= kPlain && straightest_other < HUGE_VAL)
    return renamed || network.name(to).empty() ? "turn" : "continue";
  if (straightest_other < degrees + kSlight && straightest_other < kPlain) return "fork";
  return renamed && !network.name(to).empty() ? "new name" : "";
}

Json turn_maneuver(const Network& network, Index from, Index to) {
  const std::string_view type = maneuver_type(network, from, to);
  std::string way = modifier(network, from, to);
  if (type == "fork") {
    const bool keeps_left = std::ranges::any_of(network.successors()[from], [&](Index other) {
      return network.turn_angle(from, other) > network.turn_angle(from, to) &&
             degrees_turned(network, from, other) < kPlain;
    });
    way = keeps_left ? "slight left" : "slight right";
  }
  return {{"type", type},
          {"modifier", way},
          {"location", location(network.start(to))},
          {"bearing_before", compass(network.end_bearing(from))},
          {"bearing_after", compass(network.start_bearing(to))}};
}

Json intersection(const Network& network, Index from, Index to) {
  const long in = compass(network.end_bearing(from) + std::numbers::pi),
             out = compass(network.start_bearing(to));
  std::map<long, bool> may_enter{{out, true}};
  may_enter.emplace(in, false);
  for (const Index edge : network.leaving()[network.to_node(from)]) {
    if (!network.is_correction(edge))
      may_enter[compass(network.start_bearing(edge))] |= network.find_turn(from, edge).has_value();
  }
  Json object{{"location", location(network.start(to))},
              {"in", std::distance(may_enter.begin(), may_enter.find(in))},
              {"out", std::distance(may_enter.begin(), may_enter.find(out))}};
  for (const auto& [degrees, legal] : may_enter) {
    object["bearings"].push_back(degrees);
    object["entry"].push_back(legal);
  }
  return object;
}

Json end_maneuver(End end, LonLat place, double heading) {
  const bool departs = end == End::kDepart;
  return {{"type", departs ? "depart" : "arrive"},
          {"location", location(place)},
          {"bearing_before", departs ? 0 : compass(heading)},
          {"bearing_after", departs ? compass(heading) : 0}};
}

Json end_intersection(End end, LonLat place, double heading) {
  const bool departs = end == End::kDepart;
  return {{"location", location(place)},
          {departs ? "out" : "in", 0},
          {"bearings", Json::array({compass(departs ? heading : heading + std::numbers::pi)})},
          {"entry", Json::array({true})}};
}

}  // namespace onward::server::osrm
