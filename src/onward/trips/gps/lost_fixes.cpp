#include "onward/trips/gps/lost_fixes.h"

#include <algorithm>

#include "onward/base/error.h"
#include "onward/network/edge_index.h"

namespace onward {
namespace {

bool is_too_many(std::size_t lost, std::size_t all, const FileSample& file) {
  constexpr std::size_t kFew = 5;
  return 2 * lost > all && lost > std::max(kFew, file.may_lose);
}

// How many places at the start lie off the map, if the first that is on it is far from them all.
std::size_t cut_off_at_start(std::span<const LonLat> places, const Network& network) {
  constexpr double kNearRoad = 100, kLeap = 5000;  // Metres.
  const auto on_map = std::ranges::find_if(
      places, [&](LonLat place) { return !network.derived<EdgeIndex>().nearest(place, kNearRoad).empty(); });
  const std::span off(places.begin(), on_map);
  if (on_map == places.end() || off.empty()) return 0;
  const double leap = kLeap + 3 * line_length(off) / off.size();
  return std::ranges::all_of(off, [&](LonLat place) { return distance(place, *on_map) > leap; }) ? off.size()
                                                                                                 : 0;
}

}  // namespace

FileSample sample_file(std::string name, std::span<const Fix> fixes, std::size_t may_lose) {
  FileSample file{std::move(name), fixes.size(), may_lose};
  const std::size_t count = std::min<std::size_t>(fixes.size(), 200);
  for (std::size_t i = 0; i < count; ++i) file.places.push_back(fixes[i * fixes.size() / count].place);
  return file;
}

void refuse_lost_positions(const FileSample& file, std::size_t without_position) {
  if (!is_too_many(without_position, file.fixes + without_position, file)) return;
  throw InputError(
      "{0}: {1} of {2} fixes are at 0, 0, and so have no position; export the file again, or use the rest "
      "with --max-bad-rows {1}",
      file.name, without_position, file.fixes + without_position);
}

void refuse_leap_off_map(const FileSample& file, const Network& network) {
  std::vector<LonLat> places = file.places;
  for (const char* end : {"first", "last"}) {
    const std::size_t off = cut_off_at_start(places, network);
    if (const std::size_t lost = off > 0 ? off * file.fixes / places.size() : 0;
        is_too_many(lost, file.fixes, file)) {
      throw InputError(
          "{0}: about the {1} {2} of {3} fixes lie far off the map, around {4:.4f},{5:.4f}, while others are "
          "on it, around {6:.4f},{7:.4f} (lon,lat). Check the signs and the order of their coordinates, or "
          "use the rest with --max-bad-rows {2}",
          file.name, end, lost, file.fixes, places[off - 1].lon, places[off - 1].lat, places[off].lon,
          places[off].lat);
    }
    std::ranges::reverse(places);
  }
}

}  // namespace onward
