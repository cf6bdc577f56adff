#pragma once

#include <array>

#include "onward/network/network.h"

namespace onward {

// All that Onward assumes of a kind of vehicle and its drivers. Costing applies it to a network.
struct Profile {
  std::string_view name;
  Access vehicle;    // Edges that are closed to it are left out when a map is read.
  double top_speed;  // Metres a second. Fixes that lie further apart cannot both be right.

  // What drivers avoid, in metres of main road. The first is by RoadClass.
  std::array<float, kRoadClassCount> cost_per_metre;
  float right_angle_cost, u_turn_cost, forbidden_turn_cost;

  // Saved models were trained with these, so other values need a profile of their own.
  float unseen_turn, unseen_u_turn;  // Added to how often a turn was taken.
  float habit_per_length;            // Without this, habit would follow a busy road any distance.
};

inline constexpr Profile kCar{
    .name = "car",
    .vehicle = kCars,
    .top_speed = 70,
    .cost_per_metre = {1, 1, 1, 1.03, 1.08, 1.2, 1.5},
    .right_angle_cost = 12,
    .u_turn_cost = 120,
    .forbidden_turn_cost = 120,
    .unseen_turn = 0.3f,
    .unseen_u_turn = 0.03f,
    .habit_per_length = 0.3f,
};

// A car that may also use the lanes, streets and turns that are kept for taxis and public transport.
inline constexpr Profile kTaxi = [] {
  Profile taxi = kCar;
  taxi.name = "taxi";
  taxi.vehicle = kTaxis;
  return taxi;
}();

// A row here is all that another profile needs. The first is the default.
inline constexpr std::array kProfiles{&kCar, &kTaxi};

// An empty name gives the default. Throws an InputError that lists the others.
const Profile& profile_named(std::string_view name);

}  // namespace onward
