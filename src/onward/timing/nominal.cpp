#include "onward/timing/nominal.h"

#include <algorithm>
#include <array>

namespace onward::timing {
namespace {

// In km/h, by RoadClass. Saved models learned their times as multiples of these.
constexpr std::array<float, kRoadClassCount> kUsualLimits{100, 80, 55, 50, 45, 35, 20};
constexpr std::array<float, kRoadClassCount> kShareOfLimit{0.85f, 0.8f, 0.65f, 0.6f, 0.6f, 0.6f, 0.6f};

}  // namespace

float nominal_seconds(const Network& network, Index edge) {
  const auto road_class = static_cast<std::size_t>(network.road_class(edge));
  const float signed_limit = network.speed_limit(edge);
  const float limit = signed_limit > 0 ? std::clamp(signed_limit, 5.0f, 130.0f) : kUsualLimits[road_class];
  return network.length(edge) * 3.6f / (limit * kShareOfLimit[road_class]);
}

float driven_share(const Network& network, const Leg& leg, std::size_t i) {
  const bool first = i == 0, last = i + 1 == leg.edges.size();
  if (!first && !last) return 1;
  const float length = std::max(network.length(leg.edges[i]), 1e-3f);
  const auto share = [&](float offset, float otherwise) {
    return std::isnan(offset) ? otherwise : std::clamp(offset / length, 0.0f, 1.0f);
  };
  const float from = first ? share(leg.from_offset, last ? 0 : 0.5f) : 0;
  return std::max((last ? share(leg.to_offset, (1 + from) / 2) : 1) - from, 0.0f);
}

std::vector<float> nominal_seconds(const Network& network, const Leg& leg) {
  std::vector<float> seconds(leg.edges.size());
  for (std::size_t i = 0; i < seconds.size(); ++i)
    seconds[i] = nominal_seconds(network, leg.edges[i]) * driven_share(network, leg, i);
  return seconds;
}

}  // namespace onward::timing
