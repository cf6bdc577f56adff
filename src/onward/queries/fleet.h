#pragma once

#include "onward/queries/routes.h"
#include "onward/routes/queries/tracking.h"

// The queries of a route model that time, follow and audit a fleet's trips.
namespace onward::queries {

struct Time {
  Ids edges{};
  std::string depart{}, vehicle{};
  bool under_way = false;

  Fields fields() {
    return {Field{"edges", &edges, "The path, in order"}.required().range(1, routes::Navigator::kLongestTrip),
            Field{"depart", &depart, "When it starts, as for a plan (default: a typical time)"},
            whose_pace(vehicle),
            Field{"under_way", &under_way, "It is the rest of a trip, so there is no wait to set off"}};
  }
  Answer answer(const Engine& engine) const;
};

inline Field trace(std::vector<Fix>& fixes, const char* help) {
  return Field{"fixes", records(fixes, Match::fields_of), help}.range(0, routes::Navigator::kLongestTrip);
}

inline Fields fields_of(routes::Booking& booking) {
  return {
      place("to", booking.to, "The booked destination: an edge id, or lon,lat"),
      Field{"route", &booking.route, "The edges that the driver was given, if it must keep to them"}.range(
          0, routes::Navigator::kLongestTrip),
      Field{"k", &booking.k, "How many likely destinations"}.range(1, 1e9),
      Field{"use_corrections", &booking.use_corrections,
            "The rest of the route may take roads that the traces opened"}};
}

struct Track {
  std::vector<Fix> fixes{};
  routes::Booking booking{};
  std::string vehicle{};

  Fields fields() {
    return Fields{trace(fixes, "All of the trip so far. With times since 1970, the arrival gets its own")
                      .required()
                      .range(1, routes::Navigator::kLongestTrip)} +
           fields_of(booking) + Fields{whose_pace(vehicle)};
  }
  Answer answer(const Engine& engine) const;
};

struct Score {
  Ids edges{};
  std::vector<Fix> fixes{};

  Fields fields() {
    return {Field{"edges", &edges, "A whole trip"}.range(0, routes::Navigator::kLongestTrip),
            trace(fixes, "Or its raw GPS")};
  }
  Answer answer(const Engine& engine) const;
};

struct Audit {
  static constexpr std::size_t kMostTrips = 10'000;

  struct Trip {
    std::string trip_id{}, vehicle_id{};
    std::vector<Fix> fixes{};
  };
  std::vector<Trip> trips{};

  static Fields fields_of(Trip& trip) {
    return {Field{"trip_id", &trip.trip_id, "Its name in the answer (default: its number, from 1)"},
            Field{"vehicle_id", &trip.vehicle_id, "Whose total it counts in"},
            trace(trip.fixes, "Its raw GPS").required().range(2, routes::Navigator::kLongestTrip)};
  }
  Fields fields() {
    return {Field{"trips", records(trips, fields_of), "Whole trips"}.required().range(1, kMostTrips)};
  }
  Answer answer(const Engine& engine) const;
  std::size_t rows(const Engine& /*engine*/) const { return trips.size(); }
};

std::vector<Query> fleet_queries();

}  // namespace onward::queries
