#include "onward/timing/drives.h"

namespace onward::timing {

Drive Drive::part(std::size_t first, std::size_t end) const {
  Drive part{leg, (end < leg.edges.size() ? entry_times[end] : seconds) - entry_times[first], {}, row};
  part.leg.edges = leg.edges.subspan(first, end - first);
  part.leg.depart += entry_times[first];
  if (first > 0) {
    part.leg.from_offset = 0;
    part.leg.under_way = true;
  }
  if (end < leg.edges.size()) {
    part.leg.to_offset = INFINITY;
    part.leg.drives_on = true;
  }
  return part;
}

std::optional<Drive> Drive::some_rest(Random& random) const {
  if (entry_times.size() < 3) return std::nullopt;
  const Drive rest = part(1 + random.below(entry_times.size() - 2), entry_times.size());
  return rest.seconds >= 1 ? std::optional(rest) : std::nullopt;
}

Leg leg_of(const Trips& trips, std::size_t row) {
  const Extent& extent = trips.extents[row];
  return {trips.edges[row],   extent.from_offset,     extent.to_offset,           trips.start_times[row],
          trips.vehicle(row), !trips.has_origin(row), !trips.has_destination(row)};
}

std::vector<Drive> drives_of(const Trips& trips) {
  std::vector<Drive> drives;
  for (Index row = 0; row < trips.size(); ++row) {
    if (const float seconds = trips.extents[row].seconds; seconds >= 1 && std::isfinite(seconds))
      drives.push_back({leg_of(trips, row), seconds, trips.entry_times[row], row});
  }
  return drives;
}

}  // namespace onward::timing
