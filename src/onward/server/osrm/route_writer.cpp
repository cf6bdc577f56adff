#include "onward/server/osrm/route_writer.h"

#include <nlohmann/json.hpp>
#include <numeric>

#include "onward/geo/polyline.h"
#include "onward/network/edge_index.h"
#include "onward/server/osrm/maneuvers.h"
#include "onward/table/text.h"

namespace onward::server::osrm {
namespace {

// A simplified line is right to within a pixel where it spans so many.
constexpr double kPixels = 1000;

std::vector<std::string> take_annotations(Url& url) {
  const std::vector<std::string> all{"distance", "duration", "weight", "speed", "datasources"};
  const std::string given = url.take("annotations").value_or("false");
  if (given == "true" || given == "false") return given == "true" ? all : std::vector<std::string>();
  std::vector<std::string> names = parts_of(given, ',');
  for (const std::string& name : names) {
    if (!std::ranges::contains(all, name))
      throw Error("InvalidQuery", "annotations={} is not supported", table::excerpt(name));
  }
  return names;
}

// The edges of a leg from `first` up to `end`.
TimedLeg section_of(const Network& network, const TimedLeg& leg, std::size_t first, std::size_t end) {
  const auto& edges = leg.path.edges;
  const Index head = edges[first], tail = edges[end - 1];
  routes::Leg path{first == 0 ? leg.path.from : routes::snap_at(network, head, 0),
                   end == edges.size() ? leg.path.to : routes::snap_at(network, tail, network.length(tail)),
                   {edges.begin() + first, edges.begin() + end}};
  path.length = metres_on(network, path);
  return {std::move(path), {leg.seconds.begin() + first, leg.seconds.begin() + end}};
}

double seconds_of(const TimedLeg& leg) {
  return std::accumulate(leg.seconds.begin(), leg.seconds.end(), 0.0);
}

Json totals(double metres, double seconds) {
  return {{"distance", tenths(metres)}, {"duration", tenths(seconds)}, {"weight", tenths(seconds)}};
}

// The two streets that are driven furthest, in their order.
std::string summary_of(const Network& network, const routes::Leg& leg) {
  std::vector<routes::Street> streets = streets_of(network, leg);
  std::erase_if(streets, [](const routes::Street& street) { return street.name.empty(); });
  if (streets.empty()) return "";
  const routes::Street longest = *std::ranges::max_element(streets, {}, &routes::Street::length);
  std::erase_if(streets, [&](const routes::Street& street) { return street.name == longest.name; });
  if (streets.empty()) return std::string(longest.name);
  const routes::Street second = *std::ranges::max_element(streets, {}, &routes::Street::length);
  return second.first < longest.first ? fmt::format("{}, {}", second.name, longest.name)
                                      : fmt::format("{}, {}", longest.name, second.name);
}

double span_of(std::span<const LonLat> line) {
  double metres = 0;
  for (const LonLat place : line) metres = std::max(metres, distance(line.front(), place));
  return metres;
}

// Which way the road runs there. The leg itself may have no length.
double heading_at(const Network& network, const routes::Snap& snap) {
  return bearing(place_on(network, snap.edge, std::max(snap.offset - 1, 0.0f)),
                 place_on(network, snap.edge, std::min(snap.offset + 1, network.length(snap.edge))));
}

}  // namespace

RouteWriter::RouteWriter(const Network& network, Url& url)
    : network_(network),
      with_steps_(url.take_flag("steps")),
      geometries_(url.take_choice("geometries", {"polyline", "polyline6", "geojson"})),
      overview_(url.take_choice("overview", {"simplified", "full", "false"})),
      annotations_(take_annotations(url)) {}

Json RouteWriter::route(std::span<const TimedLeg> legs) const {
  Json objects = Json::array();
  std::vector<LonLat> line;
  double metres = 0, seconds = 0;
  for (const TimedLeg& leg : legs) {
    Json& object = objects.emplace_back(totals(leg.path.length, seconds_of(leg)));
    object["summary"] = with_steps_ ? summary_of(network_, leg.path) : "";
    object["steps"] = with_steps_ ? steps(leg) : Json::array();
    if (!annotations_.empty()) object["annotation"] = annotation(leg);
    metres += tenths(leg.path.length);
    seconds += tenths(seconds_of(leg));
    // A leg starts where the last one ended.
    const std::vector<LonLat> points = line_of(network_, leg.path);
    line.insert(line.end(), points.begin() + (line.empty() ? 0 : 1), points.end());
  }
  Json object = totals(metres, seconds);
  object["weight_name"] = "duration";
  if (overview_ != "false")
    object["geometry"] = geometry(overview_ == "full" ? line : simplify(line, span_of(line) / kPixels));
  object["legs"] = std::move(objects);
  return object;
}

Json RouteWriter::geometry(std::span<const LonLat> line) const {
  if (geometries_ != "geojson") return encode_polyline(line, geometries_ == "polyline6" ? 6 : 5);
  Json coordinates = Json::array();
  for (const LonLat place : line) coordinates.push_back(location(place));
  return {{"type", "LineString"}, {"coordinates", std::move(coordinates)}};
}

Json RouteWriter::steps(const TimedLeg& leg) const {
  const auto& edges = leg.path.edges;
  Json list = Json::array();
  const auto add = [&](const TimedLeg& section, Json maneuver, Json intersections) {
    list.emplace_back(totals(section.path.length, seconds_of(section)))
        .update({{"name", network_.name(section.path.to.edge)},
                 {"mode", "driving"},
                 {"driving_side", "right"},  // As in OSRM's own profile for cars.
                 {"geometry", geometry(line_of(network_, section.path))},
                 {"maneuver", std::move(maneuver)},
                 {"intersections", std::move(intersections)}});
  };
  const double setting_off = heading_at(network_, leg.path.from),
               arriving = heading_at(network_, leg.path.to);
  Json maneuver = end_maneuver(End::kDepart, leg.path.from.point, setting_off);
  Json intersections = Json::array({end_intersection(End::kDepart, leg.path.from.point, setting_off)});
  std::size_t first = 0;
  for (std::size_t i = 1; i < edges.size(); ++i) {
    if (!maneuver_type(network_, edges[i - 1], edges[i]).empty()) {
      add(section_of(network_, leg, std::exchange(first, i), i),
          std::exchange(maneuver, turn_maneuver(network_, edges[i - 1], edges[i])),
          std::exchange(intersections, Json::array()));
    }
    intersections.push_back(intersection(network_, edges[i - 1], edges[i]));
  }
  add(section_of(network_, leg, first, edges.size()), std::move(maneuver), std::move(intersections));

  const TimedLeg standstill{{leg.path.to, leg.path.to, {edges.back()}}, {0}};
  add(standstill, end_maneuver(End::kArrive, leg.path.to.point, arriving),
      Json::array({end_intersection(End::kArrive, leg.path.to.point, arriving)}));
  return list;
}

// A value for each segment of the leg's line, which has the pace of the edge that its middle is on.
Json RouteWriter::annotation(const TimedLeg& leg) const {
  const std::vector<LonLat> line = line_of(network_, leg.path);
  const double scale = leg.path.length / std::max(line_length(line), 1e-9);
  Json object;
  std::size_t step = 0;
  double driven = 0, step_end = metres_on(network_, leg.path, 0);
  for (std::size_t i = 1; i < line.size(); ++i) {
    const double metres = scale * distance(line[i - 1], line[i]);
    while (step_end < driven + metres / 2 && step + 1 < leg.seconds.size())
      step_end += metres_on(network_, leg.path, ++step);
    driven += metres;
    const double seconds = leg.seconds[step] * metres / std::max(metres_on(network_, leg.path, step), 1e-3f);
    for (const std::string& name : annotations_) {
      object[name].push_back(name == "datasources" ? Json(0)
                             : name == "distance"  ? Json(tenths(metres))
                             : name == "speed"     ? Json(seconds > 0 ? tenths(metres / seconds) : 0)
                                                   : Json(tenths(seconds)));
    }
  }
  return object;
}

Json waypoint(const Network& network, const routes::Snap& snap) {
  return {{"name", network.name(snap.edge)},
          {"location", location(snap.point)},
          {"distance", tenths(snap.distance)},
          {"hint", ""}};
}

Json location(LonLat place) {
  return Json::array({std::round(place.lon * 1e6) / 1e6, std::round(place.lat * 1e6) / 1e6});
}

}  // namespace onward::server::osrm
