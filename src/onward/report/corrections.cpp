#include "onward/report/corrections.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "onward/base/buffered_file.h"

namespace onward::report {
namespace {

// By Correction::Kind.
constexpr std::array kKinds{"reversed_one_way", "closed_road", "missing_link", "forbidden_turn"};

Json position_of(LonLat place) {
  return {std::round(place.lon * 1e7) / 1e7, std::round(place.lat * 1e7) / 1e7};
}

Json feature(Json properties, const char* type, Json coordinates) {
  return {{"type", "Feature"},
          {"properties", std::move(properties)},
          {"geometry", {{"type", type}, {"coordinates", std::move(coordinates)}}}};
}

Json feature_of(const Network& network, const Correction& correction) {
  const std::vector edges =
      correction.edge == kNoEdge ? std::vector{correction.from, correction.to} : std::vector{correction.edge};
  Json line = Json::array();
  std::string ids, ways;
  const auto append = [](std::string& list, std::string_view id) {
    list.append(list.empty() || id.empty() ? "" : " ").append(id);
  };
  for (const Index edge : edges) {
    for (const LonLat point : network.shape(edge).subspan(line.empty() ? 0 : 1))
      line.push_back(position_of(point));
    append(ids, network.edge_ids()[edge]);
    append(ways, network.way_id(edge));
  }
  return feature({{"kind", kKinds[static_cast<std::size_t>(correction.kind)]},
                  {"trips", correction.trips},
                  {"vehicles", correction.vehicles},
                  {"name", network.name(edges.back())},
                  {"edges", ids},
                  {"way_ids", ways}},
                 "LineString", std::move(line));
}

}  // namespace

Json count_corrections(const Network& network) {
  Json counts;
  for (std::size_t kind = 0; kind < kKinds.size(); ++kind)
    counts[kKinds[kind]] =
        std::ranges::count(network.corrections(), static_cast<Correction::Kind>(kind), &Correction::kind);
  counts["trouble_spot"] = network.data().trouble_spots.size();
  return counts;
}

Json corrections_of(const Network& network) {
  std::vector corrections = network.data().corrections;
  std::ranges::stable_sort(corrections, std::greater(), &Correction::trips);
  Json features = Json::array();
  for (const Correction& correction : corrections) features.push_back(feature_of(network, correction));
  for (const TroubleSpot& spot : network.data().trouble_spots) {
    features.push_back(feature({{"kind", "trouble_spot"},
                                {"trips", spot.trips},
                                {"vehicles", spot.vehicles},
                                {"name", ""},
                                {"edges", ""},
                                {"way_ids", ""}},
                               "Point", position_of(spot.place)));
  }
  return {{"type", "FeatureCollection"}, {"map", network.fingerprint()}, {"features", std::move(features)}};
}

void write_corrections(const std::string& path, const Network& network) {
  const Json all = corrections_of(network);
  BufferedFile file(path);
  // A feature a line, as in all of Onward's GeoJSON.
  file.text = fmt::format(R"({{"type":"FeatureCollection","map":"{}","features":[)", network.fingerprint());
  for (const Json& one : all["features"]) {
    if (&one != &all["features"].front()) file.text += ',';
    file.end_line();
    file.text += one.dump(-1, ' ', false, Json::error_handler_t::replace);
  }
  file.text += "\n]}\n";
  file.commit();
}

}  // namespace onward::report
