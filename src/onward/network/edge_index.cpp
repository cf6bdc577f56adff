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

inline EdgeIndex::Foot EdgeIndex::foot_on(Index first_point, const LocalPlane& plane) const {
  const Offset a = plane(shapes_->values[first_point]), b = plane(shapes_->values[first_point + 1]);
  const double dx = b.x - a.x, dy = b.y - a.y;
  const double share = std::min(std::max(-(a.x * dx + a.y * dy) / (dx * dx + dy * dy + 1e-12), 0.0), 1.0);
  const Offset closest{a.x + share * dx, a.y + share * dy};
  return {closest.x * closest.x + closest.y * closest.y, share};
}

inline NearbyEdge EdgeIndex::as_nearby(Segment segment, Foot foot) const {
  const Index i = segment.first_point;
  return {segment.edge, static_cast<float>(std::sqrt(foot.squared_distance)),
          static_cast<float>(along_[i] + foot.share * (along_[i + 1] - along_[i]))};
}

NearbyEdge EdgeIndex::closest(Index edge, const LocalPlane& plane) const {
  Segment best{edge, static_cast<Index>(shapes_->offsets[edge])};
  Foot least = foot_on(best.first_point, plane);
  for (Index i = best.first_point + 1; i + 1 < shapes_->offsets[edge + 1]; ++i) {
    const Foot foot = foot_on(i, plane);
    if (foot.squared_distance >= least.squared_distance) continue;
    least = foot;
    best.first_point = i;
  }
  return as_nearby(best, least);
}

LonLat EdgeIndex::place_at(Index edge, float along) const {
  std::size_t i = shapes_->offsets[edge];
  while (i + 2 < shapes_->offsets[edge + 1] && along_[i + 1] < along) ++i;
  const LonLat a = shapes_->values[i], b = shapes_->values[i + 1];
  if (along >= along_[i + 1]) return b;
  return along > along_[i] ? towards(a, b, (along - along_[i]) / (along_[i + 1] - along_[i])) : a;
}

std::vector<LonLat> EdgeIndex::part_of(Index edge, float from, float to) const {
  std::vector part{place_at(edge, from)};
  for (std::size_t i = shapes_->offsets[edge]; i < shapes_->offsets[edge + 1]; ++i) {
    if (along_[i] > from && along_[i] < to) part.push_back(shapes_->values[i]);
  }
  part.push_back(place_at(edge, to));
  return part;
}

void EdgeIndex::within(LonLat place, double radius, std::vector<NearbyEdge>& found) const {
  found.clear();
  const LocalPlane plane(place);
  const auto consider = [&](Segment segment) {
    const Foot foot = foot_on(segment.first_point, plane);
    if (foot.squared_distance > radius * radius) return;
    const NearbyEdge near = as_nearby(segment, foot);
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

LonLat place_on(const Network& network, Index edge, float offset) {
  const EdgeIndex& index = network.derived<EdgeIndex>();
  const float along = network.length(edge) > 0 ? offset / network.length(edge) * index.shape_length(edge) : 0;
  return index.place_at(edge, along);
}

}  // namespace onward
