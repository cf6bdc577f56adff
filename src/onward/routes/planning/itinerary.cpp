#include "onward/routes/planning/itinerary.h"

#include <algorithm>

#include "onward/network/edge_index.h"

namespace onward::routes {
namespace {

float enters_at(const Leg& leg, std::size_t i) { return i == 0 ? leg.from.offset : 0; }

float leaves_at(const Network& network, const Leg& leg, std::size_t i) {
  return i + 1 == leg.edges.size() ? leg.to.offset : network.length(leg.edges[i]);
}

}  // namespace

double Itinerary::length() const {
  double sum = 0;
  for (const Leg& leg : legs) sum += leg.length;
  return sum;
}

std::vector<Index> Itinerary::edges() const {
  std::vector<Index> all{legs.front().edges.front()};
  for (const Leg& leg : legs) all.append_range(std::span(leg.edges).subspan(1));
  return all;
}

float metres_on(const Network& network, const Leg& leg, std::size_t i) {
  return std::max(leaves_at(network, leg, i) - enters_at(leg, i), 0.0f);
}

double metres_on(const Network& network, const Leg& leg) {
  double sum = 0;
  for (std::size_t i = 0; i < leg.edges.size(); ++i) sum += metres_on(network, leg, i);
  return sum;
}

std::vector<LonLat> line_of(const Network& network, const Leg& leg) {
  if (!network.has_geometry()) return {};
  std::vector<LonLat> line;
  for (std::size_t i = 0; i < leg.edges.size(); ++i) {
    const Index edge = leg.edges[i];
    if (metres_on(network, leg, i) >= network.length(edge)) {
      line.append_range(network.shape(edge));
      continue;
    }
    const EdgeIndex& index = network.derived<EdgeIndex>();
    const auto along = [&](float offset) { return offset / network.length(edge) * index.shape_length(edge); };
    line.append_range(index.part_of(edge, along(enters_at(leg, i)), along(leaves_at(network, leg, i))));
  }
  line.erase(std::unique(line.begin(), line.end()), line.end());
  if (line.size() == 1) line.push_back(leg.to.point);
  return line;
}

std::vector<Street> streets_of(const Network& network, const Leg& leg) {
  std::vector<Street> streets;
  for (std::size_t i = 0; i < leg.edges.size(); ++i) {
    const std::string_view name = network.name(leg.edges[i]);
    if (streets.empty() || streets.back().name != name) streets.push_back({name, 0, i, i});
    streets.back().length += metres_on(network, leg, i);
    ++streets.back().end;
  }
  return streets;
}

bool uses_corrections(const Network& network, const Leg& leg) {
  if (network.corrections().empty()) return false;
  const auto is_corrected = [&](Index from, Index to) {
    return network.is_corrected_turn(network.find_turn(from, to).value());
  };
  return network.is_correction(leg.edges.front()) ||
         std::ranges::adjacent_find(leg.edges, is_corrected) != leg.edges.end();
}

}  // namespace onward::routes
