#include "onward/routes/planning/closing.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <unordered_map>

#include "onward/base/error.h"
#include "onward/base/interrupt.h"
#include "onward/table/text.h"

namespace onward::routes {
namespace {

constexpr std::size_t kMostCorners = 10'000;

Polygon polygon_of(std::string_view rings) {
  Polygon polygon;
  bool is_whole = parse_lines(rings, polygon) && !polygon.empty();
  for (std::size_t ring = 0; ring < polygon.size(); ++ring) is_whole = is_whole && polygon[ring].size() >= 3;
  if (!is_whole)
    throw InputError("a polygon is WKT, GeoJSON or [[lon, lat], ...] with three corners or more");
  for (const LonLat corner : polygon.values) {
    if (!in_degrees(corner)) throw InputError("{}", why_not_degrees(corner));
  }
  return polygon;
}

// A MultiPolygon's parts stay apart, as they may overlap.
void find_polygons(const Json& json, std::vector<Polygon>& polygons) {
  if (!json.is_structured()) return;
  const Json type = json.contains("type") && json.contains("coordinates") ? json["type"] : Json();
  if (type == "Polygon") return polygons.push_back(polygon_of(json["coordinates"].dump()));
  if (type == "MultiPolygon") {
    for (const Json& part : json["coordinates"]) polygons.push_back(polygon_of(part.dump()));
    return;
  }
  for (const Json& member : json) find_polygons(member, polygons);
}

struct Bounds {
  explicit Bounds(std::span<const LonLat> points) : least(points.front()), most(least) {
    for (const LonLat point : points) {
      least = {std::min(least.lon, point.lon), std::min(least.lat, point.lat)};
      most = {std::max(most.lon, point.lon), std::max(most.lat, point.lat)};
    }
  }

  bool meets(const Bounds& other) const {
    return least.lon <= other.most.lon && other.least.lon <= most.lon && least.lat <= other.most.lat &&
           other.least.lat <= most.lat;
  }

  LonLat least, most;
};

bool is_left_of(LonLat point, LonLat from, LonLat to) {
  return (to.lon - from.lon) * (point.lat - from.lat) > (to.lat - from.lat) * (point.lon - from.lon);
}

// A line that crosses no side is wholly in or out, and is in if a ray from it crosses an odd number.
bool enters(std::span<const LonLat> line, const Polygon& polygon) {
  bool inside = false;
  for (std::size_t ring = 0; ring < polygon.size(); ++ring) {
    LonLat a = polygon[ring].back();
    for (const LonLat b : polygon[ring]) {
      if ((a.lat > line[0].lat) != (b.lat > line[0].lat) && is_left_of(line[0], a, b) == (b.lat > a.lat))
        inside = !inside;
      for (std::size_t i = 1; i < line.size(); ++i) {
        if (is_left_of(line[i - 1], a, b) != is_left_of(line[i], a, b) &&
            is_left_of(a, line[i - 1], line[i]) != is_left_of(b, line[i - 1], line[i]))
          return true;
      }
      a = b;
    }
  }
  return inside;
}

}  // namespace

void close_ways(const Network& network, std::span<const std::string> way_ids, Closures& closures) {
  if (way_ids.empty()) return;
  std::unordered_map<std::string_view, bool> found;
  for (const std::string& id : way_ids) found[id] = false;
  for (Index edge = 0; edge < network.edge_count(); ++edge) {
    const auto way = found.find(network.way_id(edge));
    if (way == found.end() || way->first.empty()) continue;
    way->second = true;
    closures.close(edge);
  }
  for (const std::string& id : way_ids) {
    if (!found[id]) throw InputError("the model's network has no way {}", table::excerpt(id));
  }
}

std::vector<Polygon> parse_polygons(std::string_view text) {
  constexpr int kDeepest = 32;
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n\xef\xbb\xbf"), text.size()));
  const std::size_t body = std::min(text.find('('), text.size());
  std::vector<Polygon> polygons;
  if (text.starts_with('{')) {
    const auto is_shallow = [](int depth, Json::parse_event_t, Json&) { return depth < kDeepest; };
    find_polygons(Json::parse(text, is_shallow, false), polygons);
    if (polygons.empty()) throw InputError("{} is no GeoJSON with a polygon", table::excerpt(text));
  } else if (table::fold(text.substr(0, body)).find("polygon") != std::string::npos) {
    polygons.push_back(polygon_of("MULTILINESTRING" + std::string(text.substr(body))));
  } else {
    polygons.push_back(polygon_of(text));
  }
  std::size_t corners = 0;
  for (const Polygon& polygon : polygons) corners += polygon.values.size();
  if (corners > kMostCorners)
    throw InputError("an area may have {} corners, not {}; simplify it", kMostCorners, corners);
  return polygons;
}

bool close_area(const Network& network, const Polygon& polygon, Closures& closures) {
  const Bounds area(polygon.values);
  bool closes_any = false;
  for (Index edge = 0; edge < network.edge_count(); ++edge) {
    if (edge % kEdgeGrain == 0) InterruptCheck::poll();
    if (!area.meets(Bounds(network.shape(edge))) || !enters(network.shape(edge), polygon)) continue;
    closures.close(edge);
    closes_any = true;
  }
  return closes_any;
}

}  // namespace onward::routes
