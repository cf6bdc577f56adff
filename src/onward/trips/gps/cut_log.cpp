#include "onward/trips/gps/cut_log.h"

#include <algorithm>

namespace onward {
namespace {

constexpr double kStopRadius = 100, kArrivedRadius = 25;  // Metres.

// A run of fixes that stay near their mean.
struct Stay {
  std::size_t end;
  LonLat centre;
};

Stay stay_from(std::span<const Fix> log, std::size_t begin) {
  Stay stay{begin + 1, log[begin].place};
  const LocalPlane plane(stay.centre);
  const auto is_near = [&](std::size_t i) {
    return i < log.size() && (plane(log[i].place) - plane(stay.centre)).length() <= kStopRadius;
  };
  // One wild fix does not end a stay.
  for (std::size_t count = 1; is_near(stay.end) || is_near(stay.end + 1); ++stay.end) {
    if (is_near(stay.end)) stay.centre = towards(stay.centre, log[stay.end].place, 1.0 / ++count);
  }
  return stay;
}

void cut_at_stops(std::span<const Fix> log, double seconds, std::vector<std::span<const Fix>>& trips) {
  std::size_t start = 0;
  for (std::size_t begin = 0; begin < log.size();) {
    const Stay stay = stay_from(log, begin);
    if (!(log[stay.end - 1].time - log[begin].time >= seconds)) {
      begin += 1 + (stay.end - begin) / 8;  // Moving on by a share of the stay keeps the whole pass linear.
      continue;
    }
    // The stay also holds the end of one trip and the start of the next, which they get back.
    const auto has_arrived = [&](std::size_t i) {
      return distance(log[i].place, stay.centre) <= kArrivedRadius;
    };
    std::size_t arrival = begin, departure = stay.end - 1;
    while (arrival + 1 < departure && !has_arrived(arrival)) ++arrival;
    while (departure > arrival + 1 && !has_arrived(departure)) --departure;
    if (begin > start) trips.push_back(log.subspan(start, arrival + 1 - start));
    if (stay.end == log.size()) return;
    start = departure;
    begin = stay.end;
  }
  trips.push_back(log.subspan(start));
}

// The median time from one reading of the clock to the next. It may be long, or the clock coarse.
double usual_interval(std::span<const Fix> trace) {
  std::vector<double> intervals;
  for (std::size_t i = 1; i < trace.size(); ++i) {
    if (trace[i].time > trace[i - 1].time) intervals.push_back(trace[i].time - trace[i - 1].time);
  }
  if (intervals.empty()) return 0;
  const auto median = intervals.begin() + (intervals.size() - 1) / 2;
  std::ranges::nth_element(intervals, median);
  return *median;
}

bool is_lone_fix(std::span<const Fix> trip) { return trip.size() < 2; }

}  // namespace

std::vector<std::span<const Fix>> cut_log(std::span<const Fix> log, double seconds) {
  std::vector<std::span<const Fix>> trips;
  for (std::size_t start = 0, end = 1; end <= log.size(); ++end) {
    if (end < log.size() && !(log[end].time - log[end - 1].time >= seconds)) continue;
    cut_at_stops(log.subspan(start, end - start), seconds, trips);
    start = end;
  }
  std::erase_if(trips, is_lone_fix);
  return trips;
}

std::vector<std::span<const Fix>> part_drives(std::span<const Fix> trace, double seconds) {
  const double silence = std::max(seconds, 3 * usual_interval(trace));
  std::vector<std::span<const Fix>> drives;
  for (std::size_t start = 0, end = 1; end <= trace.size(); ++end) {
    if (end < trace.size() && !(trace[end].time - trace[end - 1].time >= silence &&
                                distance(trace[end - 1].place, trace[end].place) > kStopRadius))
      continue;
    drives.push_back(trace.subspan(start, end - start));
    start = end;
  }
  std::erase_if(drives, is_lone_fix);
  return drives.empty() ? std::vector{trace} : drives;
}

}  // namespace onward
