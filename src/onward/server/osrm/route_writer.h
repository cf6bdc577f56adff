#pragma once

#include "onward/routes/planning/itinerary.h"
#include "onward/server/osrm/url.h"

namespace onward::server::osrm {

// A leg, with the time on each of its edges.
struct TimedLeg {
  routes::Leg path;
  std::vector<float> seconds;
};

// Writes OSRM's Route objects, with as much in them as a request asks for.
class RouteWriter {
 public:
  // Takes the options steps, annotations, geometries and overview.
  RouteWriter(const Network& network, Url& url);

  Json route(std::span<const TimedLeg> legs) const;

 private:
  Json geometry(std::span<const LonLat> line) const;
  Json steps(const TimedLeg& leg) const;
  Json annotation(const TimedLeg& leg) const;

  const Network& network_;
  bool with_steps_;
  std::string_view geometries_, overview_;
  std::vector<std::string> annotations_;
};

// OSRM's Waypoint object.
Json waypoint(const Network& network, const routes::Snap& snap);

Json location(LonLat place);
// OSRM gives metres and seconds to a tenth.
inline double tenths(double value) { return std::round(value * 10) / 10; }

}  // namespace onward::server::osrm
