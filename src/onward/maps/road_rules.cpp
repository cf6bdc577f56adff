#include "onward/maps/road_rules.h"

#include <algorithm>
#include <initializer_list>
#include <string>

namespace onward {
namespace {

bool among(std::string_view value, std::initializer_list<std::string_view> values) {
  return std::ranges::find(values, value) != values.end();
}

// Whether a list such as "bus;taxi" holds any of the values.
bool lists_any(std::string_view list, std::initializer_list<std::string_view> values) {
  while (!list.empty()) {
    const std::size_t end = std::min(list.find_first_of("; "), list.size());
    if (among(list.substr(0, end), values)) return true;
    list.remove_prefix(std::min(end + 1, list.size()));
  }
  return false;
}

// The most specific tag decides.
std::string_view first_of(const Tags& tags, std::initializer_list<const char*> keys) {
  for (const char* key : keys) {
    if (!tags(key).empty()) return tags(key);
  }
  return "";
}

bool grants_access(std::string_view access) {
  return lists_any(access,
                   {"yes", "permissive", "designated", "destination", "delivery", "customers", "unknown"});
}

bool open_to_cars(const Tags& way, const char* direction) {
  for (const std::string mode : {"motorcar", "motor_vehicle", "vehicle", "access"}) {
    const std::string_view access = first_of(way, {(mode + direction).c_str(), mode.c_str()});
    if (!access.empty()) return grants_access(access);
  }
  return true;
}

bool is_road(const Tags& way) {
  std::string_view highway = way("highway");
  if (highway.ends_with("_link")) highway.remove_suffix(5);
  return among(highway, {"motorway", "trunk", "primary", "secondary", "tertiary", "unclassified",
                         "residential", "living_street", "service", "road"}) &&
         way("area") != "yes" &&
         !among(way("service"),
                {"parking_aisle", "driveway", "drive-through", "emergency_access", "private"});
}

bool is_impassable(const Tags& tags) {
  return tags("impassable") == "yes" || tags("status") == "impassable" || tags("smoothness") == "impassable";
}

}  // namespace

Directions drivable_directions(const Tags& way) {
  if (!is_road(way) || is_impassable(way)) return {};
  std::string_view oneway =
      first_of(way, {"oneway:motorcar", "oneway:motor_vehicle", "oneway:vehicle", "oneway"});
  // Its direction changes with the hour, so neither can be relied on.
  if (oneway == "reversible") return {};
  if (oneway.empty() &&
      (way("highway") == "motorway" || among(way("junction"), {"roundabout", "circular"}))) {
    oneway = "yes";
  }
  return {.forward = !among(oneway, {"-1", "reverse"}) && open_to_cars(way, ":forward"),
          .backward = !among(oneway, {"yes", "true", "1"}) && open_to_cars(way, ":backward")};
}

bool blocks_cars(const Tags& node) {
  const std::string_view barrier = node("barrier");
  if (is_impassable(node)) return true;
  if (barrier.empty()) return false;
  const std::string_view access = first_of(node, {"motorcar", "motor_vehicle", "vehicle", "access"});
  if (!access.empty()) return !grants_access(access);
  if (node("locked") == "yes") return true;
  if (barrier == "kerb") return node("kerb") == "raised";
  // The kinds of obstacle are endless, so it is those that let a car through that are listed.
  return node("bollard") != "rising" &&
         !lists_any(barrier,
                    {"no", "entrance", "arch", "height_restrictor", "cattle_grid", "toll_booth",
                     "border_control", "checkpoint", "sally_port", "coupure", "spikes", "gate", "lift_gate",
                     "swing_gate", "sliding_gate", "sliding_beam", "bump_gate", "hampshire_gate"});
}

std::string_view turn_restriction(const Tags& relation) {
  if (!relation("type").starts_with("restriction") ||
      lists_any(relation("except"), {"motorcar", "motor_vehicle", "vehicle"})) {
    return "";
  }
  const std::string_view for_cars =
      first_of(relation, {"restriction:motorcar", "restriction:motor_vehicle", "restriction:vehicle"});
  const bool general = among(relation("type"), {"restriction", "restriction:motorcar"});
  const std::string_view kind = for_cars.empty() && general ? relation("restriction") : for_cars;
  return !kind.ends_with("_on_red") && (kind.starts_with("no_") || kind.starts_with("only_")) ? kind : "";
}

}  // namespace onward
