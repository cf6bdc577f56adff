#include "onward/network/edge_index.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "onward/base/error.h"

namespace onward {
namespace {

constexpr double kSmallestCell = 80 / kMetresPerDegree;

double extent(LonLat a, LonLat b) { return std::max(std::abs(a.lon - b.lon), std::abs(a.lat - b.lat)); }

}  // namespace

template <class Visit>
void EdgeIndex::for_each_bucket(LonLat corner, LonLat opposite, const Visit& visit) const {
  const auto cells = [&](double a, double b) {
    const auto cell = [&](double degrees) {
      return static_cast<std::uint64_t>((std::clamp(degrees, -180.0, 180.0) + 180) * cells_per_degree_);
    };
    return std::pair(cell(std::min(a, b)), cell(std::max(a, b)));
  };
  const auto [west, east] = cells(corner.lon, opposite.lon);
  const auto [south, north] = cells(corner.lat, opposite.lat);
  if ((east - west + 1) * (north - south + 1) >= bucket_count_) {
    for (std::size_t bucket = 0; bucket < bucket_count_; ++bucket) visit(bucket);
    return;
  }
  for (std::uint64_t row = south; row <= north; ++row) {
    // Only rows are scattered, so that the cells of a row are neighbours in memory.
    const std::uint64_t row_start = (row * 0x9e3779b97f4a7c15) >> 32;
    for (std::uint64_t column = west; column <= east; ++column)
      visit((row_start + column) & (bucket_count_ - 1));
  }
}

// Goes in steps of at most a cell, so that a long diagonal does not fill its bounding box.
template <class Put>
void EdgeIndex::file_segment(Segment segment, const Put& put) const {
  const LonLat a = shapes_->values[segment.first_point], b = shapes_->values[segment.first_point + 1];
  const int steps = static_cast<int>(extent(a, b) * cells_per_degree_) + 1;
  const auto at = [&](double step) { return towards(a, b, step / steps); };
  std::size_t last = bucket_count_;
  for (int step = 0; step < steps; ++step) {
    for_each_bucket(at(step), at(step + 1), [&](std::size_t bucket) {
      if (bucket != std::exchange(last, bucket)) put(bucket, segment);
    });
  }
}

EdgeIndex::EdgeIndex(const Network& network)
    : shapes_(&network.data().shapes), along_(shapes_->values.size()) {
  if (!network.has_geometry()) {
    throw InputError(
        "the network has no coordinates; add nodes.csv or a geometry column to use places or GPS");
  }
  const std::vector<LonLat>& points = shapes_->values;
  const auto for_each_segment = [&](const auto& visit) {
    for (Index edge = 0; edge < shapes_->size(); ++edge) {
      for (Index i = shapes_->offsets[edge]; i + 1 < shapes_->offsets[edge + 1]; ++i) visit(Segment{edge, i});
    }
  };
  double total_extent = 0;
  for_each_segment([&](Segment segment) {
    const Index i = segment.first_point;
    along_[i + 1] = along_[i] + LocalPlane(points[i])(points[i + 1]).length();
    total_extent += extent(points[i], points[i + 1]);
  });
  // Cells are at least as large as the mean segment, which bounds the entries whatever the map's scale.
  const std::size_t segments = points.size() - shapes_->size();
  cells_per_degree_ = 1 / std::max(kSmallestCell, total_extent / segments);
  bucket_count_ = std::bit_ceil(segments);
  group_into(buckets_, bucket_count_, [&](const auto& put) {
    for_each_segment([&](Segment segment) { file_segment(segment, put); });
  });
}

void EdgeIndex::within(LonLat place, double radius, std::vector<NearbyEdge>& found) const {
  found.clear();
  const LocalPlane plane(place);
  const auto consider = [&](Segment segment) {
    const Index i = segment.first_point;
    const Offset a = plane(shapes_->values[i]), b = plane(shapes_->values[i + 1]);
    const double dx = b.x - a.x, dy = b.y - a.y;
    const double share = std::min(std::max(-(a.x * dx + a.y * dy) / (dx * dx + dy * dy + 1e-12), 0.0), 1.0);
    const Offset closest{a.x + share * dx, a.y + share * dy};
    if (closest.x * closest.x + closest.y * closest.y > radius * radius) return;
    const NearbyEdge near{segment.edge, static_cast<float>(closest.length()),
                          static_cast<float>(along_[i] + share * (along_[i + 1] - along_[i]))};
    if (found.empty() || found.back().edge != near.edge) {
      found.push_back(near);
    } else if (near.distance < found.back().distance) {
      found.back() = near;
    }
  };
  const double lon_reach = radius / plane.metres_per_lon(), lat_reach = radius / kMetresPerDegree;
  for_each_bucket({place.lon - lon_reach, place.lat - lat_reach},
                  {place.lon + lon_reach, place.lat + lat_reach},
                  [&](std::size_t bucket) { std::ranges::for_each(buckets_[bucket], consider); });

  std::ranges::sort(found, {}, [](const NearbyEdge& near) {
    return std::uint64_t{near.edge} << 32 | std::bit_cast<std::uint32_t>(near.distance);
  });
  found.erase(std::unique(found.begin(), found.end(), [](auto a, auto b) { return a.edge == b.edge; }),
              found.end());
}

std::vector<NearbyEdge> EdgeIndex::nearest(LonLat place, double radius, double slack) const {
  std::vector<NearbyEdge> found;
  for (double reach = std::min(radius, 50.0);; reach = std::min(radius, 2 * reach)) {
    within(place, reach + slack, found);
    std::ranges::stable_sort(found, {}, &NearbyEdge::distance);
    if (!found.empty() && found.front().distance <= reach) break;
    if (!(reach < radius)) return {};
  }
  const double farthest = found.front().distance + slack;
  std::erase_if(found, [=](const NearbyEdge& near) { return near.distance > farthest; });
  return found;
}

}  // namespace onward
