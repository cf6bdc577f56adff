#include "onward/match/trace_audit.h"

#include <algorithm>
#include <array>
#include <set>

#include "onward/match/waypoints.h"

namespace onward {
namespace {

// Without times a street may be driven twice, so only a repeat of the whole trace is a copy.
std::span<Fix> first_period(std::span<Fix> trace) {
  for (std::size_t period = 2; 2 * period <= trace.size(); ++period) {
    if (trace.size() % period == 0 &&
        std::ranges::equal(trace.subspan(period), trace.first(trace.size() - period), {}, &Fix::place,
                           &Fix::place))
      return trace.first(period);
  }
  return trace;
}

// Under a coarse clock a vehicle may come back to a place within one tick, but not take the same step again.
std::vector<bool> copies_among(std::span<const Fix> ties) {
  std::vector<bool> copied(ties.size());
  std::set<std::array<double, 4>> steps;
  for (std::size_t i = 1; i < ties.size(); ++i) {
    const LonLat from = ties[i - 1].place, to = ties[i].place;
    if (from == to) {
      copied[i] = true;
    } else if (!steps.insert({from.lon, from.lat, to.lon, to.lat}).second) {
      copied[i - 1] = copied[i] = true;
    }
  }
  return copied;
}

}  // namespace

std::span<Fix> without_copies(std::span<Fix> trace) {
  if (std::ranges::all_of(trace, [](const Fix& fix) { return std::isnan(fix.time); }))
    return first_period(trace);
  std::size_t kept = 0;
  for (std::size_t begin = 0, end = 1; begin < trace.size(); begin = end++) {
    while (end < trace.size() && trace[end].time == trace[begin].time) ++end;
    const std::vector copied =
        end > begin + 1 ? copies_among(trace.subspan(begin, end - begin)) : std::vector<bool>();
    for (std::size_t i = begin; i < end; ++i) {
      if (i == begin || !copied[i - begin]) trace[kept++] = trace[i];
    }
  }
  return trace.first(kept);
}

// Speed alone would condemn a coarse clock, under which a real drive seems fast but seldom turns right round.
bool mixes_vehicles(std::span<const Fix> trace) {
  const auto is_leap = [](const Fix& from, const Fix& to, double metres) {
    const double seconds = to.time - from.time;
    return is_too_fast(metres, std::isnan(seconds) ? 0 : seconds);
  };
  std::size_t reversals = 0;
  for (std::size_t i = 1; i + 1 < trace.size(); ++i) {
    const LocalPlane plane(trace[i].place);
    const Offset back = plane(trace[i - 1].place), on = plane(trace[i + 1].place);
    const bool leaps =
        is_leap(trace[i - 1], trace[i], back.length()) || is_leap(trace[i], trace[i + 1], on.length());
    if (leaps && back.x * on.x + back.y * on.y > 0.5 * back.length() * on.length()) ++reversals;
  }
  return reversals >= 10 && 6 * reversals > trace.size();
}

}  // namespace onward
