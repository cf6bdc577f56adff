#pragma once

#include "onward/queries/query.h"
#include "onward/trips/gps/traces.h"

// The queries of a route model. Give one to Engine::ask().
namespace onward::queries {

inline Field place(const char* name, std::string& text, const char* help) {
  return Field{name, &text, help}.range(1).checked_by(
      [](const std::string& given) { routes::coordinates_of(given); });
}

inline Field origin(std::string& text) {
  return place("from", text, "Where to start: an edge id, or lon,lat as in -8.61,41.14").in_python("origin");
}

inline Field destination(std::string& text) {
  return place("to", text, "Where to end, likewise").in_python("destination");
}

inline Field trip_so_far(Ids& edges) {
  return Field{"edges", &edges, "Every edge of the trip so far, in order"}
      .required()
      .range(1, routes::Navigator::kLongestTrip)
      .on_command_line("EDGE");
}

inline Field plan_count(std::size_t& k) {
  return Field{"k", &k, "How many routes"}.range(1, routes::kMostPlans);
}

// On the command line, --vehicle names a column.
inline Field whose_pace(std::string& vehicle) {
  return Field{"vehicle", &vehicle, "The id of the vehicle, whose own pace then counts"}.on_command_line(
      "--vehicle-id");
}

Fields fields_of(routes::Conditions& conditions);
Fields fields_of(routes::Wishes& wishes);

const routes::Model& model_with_geometry(const Engine& engine);
// If every fix has a time.
std::vector<Fix> in_order_of_time(std::vector<Fix> fixes);
// With the likely cause.
[[noreturn]] void refuse_off_map(const Network& network, std::span<const Fix> fixes);
// Of an edge in an answer.
Keys edge_keys();

struct Next {
  Ids edges{};
  std::string to{};

  Fields fields() {
    return {trip_so_far(edges), place("to", to, "The destination, if it is known: an edge id, or lon,lat")};
  }
  Answer answer(const Engine& engine) const;
};

struct Plan {
  std::string from{}, to{};
  std::size_t k = 3;
  bool shortest = false;
  routes::Wishes wishes{};

  Fields fields() {
    return Fields{origin(from).required(), destination(to).required(), plan_count(k),
                  Field{"shortest", &shortest, "Also give the shortest route"}} +
           fields_of(wishes);
  }
  Answer answer(const Engine& engine) const;
};

struct Shortest {
  std::string from{}, to{};
  routes::Wishes wishes{};

  Fields fields() { return Fields{origin(from).required(), destination(to).required()} + fields_of(wishes); }
  Answer answer(const Engine& engine) const;
};

struct TravelMatrix {
  Ids from{};
  std::optional<Ids> to{};
  routes::Conditions conditions{};

  Fields fields();
  Answer answer(const Engine& engine) const;
  // A cell is a small part of a row of any other answer.
  std::size_t rows(const Engine& /*engine*/) const {
    return 1 + from.size() * (to ? to->size() : from.size()) / 4;
  }
};

struct Sample {
  std::size_t count = 100, seed = 1;
  std::string from{}, to{};

  Fields fields() {
    return {Field{"count", &count, "How many trips"}
                .range(1, routes::Navigator::kMostSamples)
                .on_command_line("-n,--count"),
            Field{"seed", &seed, "The same seed gives the same trips"}, origin(from), destination(to)};
  }
  Answer answer(const Engine& engine) const;
  std::size_t rows(const Engine& /*engine*/) const { return count; }
};

struct Destination {
  Ids edges{};
  std::size_t k = 5;

  Fields fields() { return {trip_so_far(edges), Field{"k", &k, "How many destinations"}.range(1, 1e9)}; }
  Answer answer(const Engine& engine) const;
};

struct Match {
  std::vector<Fix> fixes{};

  static Fields fields_of(Fix& fix) {
    return {Field{"lon", &fix.place.lon, "Degrees east"}.required().range(-180, 180),
            Field{"lat", &fix.place.lat, "Degrees north"}.required().range(-90, 90),
            Field{"time", &fix.time, "Seconds, from any start"}.range(0, 1e10)};
  }
  Fields fields() {
    return {Field{"fixes", records(fixes, fields_of),
                  "One trace. It is put in order of time if every fix has one"}
                .required()
                .range(2, routes::Navigator::kLongestTrip)};
  }
  Answer answer(const Engine& engine) const;
};

struct Roads {
  double west = -180, south = -90, east = 180, north = 90;
  std::optional<Ids> edges{};

  Fields fields() {
    return {Field{"west", &west, "The area's least longitude"}.range(-180, 180),
            Field{"south", &south, "Its least latitude"}.range(-90, 90),
            Field{"east", &east, "Its greatest longitude"}.range(-180, 180),
            Field{"north", &north, "Its greatest latitude"}.range(-90, 90),
            Field{"edges", &edges, "Give these roads, wherever they are"}.range(
                1, routes::Navigator::kLongestTrip)};
  }
  Answer answer(const Engine& engine) const;
  std::size_t rows(const Engine& engine) const;
};

}  // namespace onward::queries
