#include "onward/maps/road_rules.h"

#include <algorithm>
#include <array>
#include <initializer_list>

namespace onward {
namespace {

bool among(std::string_view value, std::initializer_list<std::string_view> values) {
  return std::ranges::contains(values, value);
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

// A class of vehicles, and the keys that speak of it.
struct VehicleClass {
  Access members;
  std::string_view key, forward, backward, oneway, restriction;
  std::string_view backward_lanes{};  // Only public transport has lanes of its own.

  bool is_public() const { return (members & kCars) == 0; }
};

// From the most general to the most specific, which decides.
constexpr std::array<VehicleClass, 7> kClasses{{
    {kAllVehicles, "access", "access:forward", "access:backward", "oneway", "restriction"},
    {kAllVehicles, "vehicle", "vehicle:forward", "vehicle:backward", "oneway:vehicle", "restriction:vehicle"},
    {kAllVehicles, "motor_vehicle", "motor_vehicle:forward", "motor_vehicle:backward", "oneway:motor_vehicle",
     "restriction:motor_vehicle"},
    {kCars | kTaxis, "motorcar", "motorcar:forward", "motorcar:backward", "oneway:motorcar",
     "restriction:motorcar"},
    {kTaxis | kBuses, "psv", "psv:forward", "psv:backward", "oneway:psv", "restriction:psv",
     "lanes:psv:backward"},
    {kTaxis, "taxi", "taxi:forward", "taxi:backward", "oneway:taxi", "restriction:taxi",
     "lanes:taxi:backward"},
    {kBuses, "bus", "bus:forward", "bus:backward", "oneway:bus", "restriction:bus", "lanes:bus:backward"},
}};

void set(Access& access, Access members, bool open) { access = open ? access | members : access & ~members; }

bool grants_access(std::string_view access) {
  return lists_any(access, {"yes", "permissive", "designated", "official", "destination", "delivery",
                            "customers", "unknown"});
}

// Applies the value of a class's access tag, if it has one.
void apply(Access& access, const VehicleClass& vehicles, std::string_view value) {
  if (!value.empty()) set(access, vehicles.members, grants_access(value));
}

bool is_road(const Tags& way) {
  std::string_view highway = way("highway");
  if (highway.ends_with("_link")) highway.remove_suffix(5);
  return among(highway, {"motorway", "trunk", "primary", "secondary", "tertiary", "unclassified",
                         "residential", "living_street", "service", "road", "busway", "pedestrian"}) &&
         way("area") != "yes" &&
         !among(way("service"),
                {"parking_aisle", "driveway", "drive-through", "emergency_access", "private"});
}

bool is_impassable(const Tags& tags) {
  return tags("impassable") == "yes" || tags("status") == "impassable" || tags("smoothness") == "impassable";
}

// Whether a barrier with no access tag lets vehicles through.
bool lets_through(const Tags& node, std::string_view barrier) {
  if (node("locked") == "yes") return false;
  if (barrier == "kerb") return node("kerb") != "raised";
  // The kinds of obstacle are endless, so it is the others that are listed.
  return node("bollard") == "rising" ||
         lists_any(barrier,
                   {"no", "entrance", "arch", "height_restrictor", "cattle_grid", "toll_booth",
                    "border_control", "checkpoint", "sally_port", "coupure", "spikes", "gate", "lift_gate",
                    "swing_gate", "sliding_gate", "sliding_beam", "bump_gate", "hampshire_gate"});
}

// Whom a road of that kind is for. Its access and oneway tags may shut out more.
Access users_of(const Tags& way) {
  const std::string_view highway = way("highway");
  if (highway == "busway") return grants_access(way("taxi")) ? kBuses | kTaxis : kBuses;
  if (highway != "pedestrian") return kAllVehicles;
  Access users = 0;
  for (const VehicleClass& vehicles : kClasses) {
    if (vehicles.is_public()) apply(users, vehicles, way(vehicles.key));
  }
  return users;
}

// Mappers often tag such a lane, and not the exception to the one-way rule that it implies.
bool has_contraflow_lane(const Tags& way, const VehicleClass& vehicles) {
  return grants_access(way(vehicles.backward)) || !among(way(vehicles.backward_lanes), {"", "0"});
}

float speed_limit(const Tags& way, std::string_view directed_key) {
  const std::string_view directed = way(directed_key);
  return parse_speed_limit(directed.empty() ? way("maxspeed") : directed);
}

}  // namespace

Directions drivable_directions(const Tags& way) {
  if (!is_road(way) || is_impassable(way)) return {};
  const std::string_view highway = way("highway");
  const bool one_way = highway == "motorway" || among(way("junction"), {"roundabout", "circular"});
  // Who may drive each way, as the access tags and as the oneway tags have it.
  Access forward = kAllVehicles, backward = kAllVehicles;
  Access along = kAllVehicles, against = one_way ? 0 : kAllVehicles;
  for (const VehicleClass& vehicles : kClasses) {
    const std::string_view both = way(vehicles.key), oneway = way(vehicles.oneway);
    apply(forward, vehicles, both);
    apply(backward, vehicles, both);
    apply(forward, vehicles, way(vehicles.forward));
    apply(backward, vehicles, way(vehicles.backward));
    if (vehicles.is_public() && has_contraflow_lane(way, vehicles)) against |= vehicles.members;
    if (oneway.empty()) continue;
    // A reversible road's direction changes with the hour, so neither can be relied on.
    set(along, vehicles.members, !among(oneway, {"-1", "reverse", "reversible"}));
    set(against, vehicles.members, !among(oneway, {"yes", "true", "1", "reversible"}));
  }
  const Access users = users_of(way);
  return {{static_cast<Access>(users & forward & along), speed_limit(way, "maxspeed:forward")},
          {static_cast<Access>(users & backward & against), speed_limit(way, "maxspeed:backward")}};
}

bool is_street(const Tags& way) {
  return is_road(way) || (way("highway") == "construction" && way("area") != "yes");
}

Access stopped_vehicles(const Tags& node) {
  if (is_impassable(node)) return kAllVehicles;
  const std::string_view barrier = node("barrier");
  if (barrier.empty()) return 0;
  Access passing = lets_through(node, barrier) ? kAllVehicles : 0;
  for (const VehicleClass& vehicles : kClasses) apply(passing, vehicles, node(vehicles.key));
  return kAllVehicles & ~passing;
}

std::string_view turn_restriction(const Tags& relation, Access vehicle) {
  const std::string_view type = relation("type");
  if (!type.starts_with("restriction")) return "";
  std::string_view kind;
  for (const VehicleClass& vehicles : kClasses) {
    if ((vehicles.members & vehicle) == 0) continue;
    if (lists_any(relation("except"), {vehicles.key})) return "";
    if (kind.empty() && type == vehicles.restriction) kind = relation("restriction");
    // The plain key binds only those whom the relation's type names.
    const bool is_plain = &vehicles == &kClasses.front();
    if (const std::string_view own = relation(vehicles.restriction); !own.empty() && !is_plain) kind = own;
  }
  return !kind.ends_with("_on_red") && (kind.starts_with("no_") || kind.starts_with("only_")) ? kind : "";
}

}  // namespace onward
