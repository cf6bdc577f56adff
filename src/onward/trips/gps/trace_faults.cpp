#include "onward/trips/gps/trace_faults.h"

#include <algorithm>
#include <array>
#include <set>

#include "onward/trips/gps/waypoints.h"

namespace onward {
namespace {

// Whether `coarse` has at most some number of decimals, and `fine` differs from it only in later ones.
bool is_rounding_of(LonLat coarse, LonLat fine) {
  for (const double scale : {1e3, 1e4, 1e5, 1e6, 1e7}) {
    const auto fits = [&](double rounded, double exact) {
      return std::abs(std::remainder(rounded * scale, 1.0)) < 1e-4 &&
             std::abs(rounded - exact) * scale < 0.999;
    };
    if (fits(coarse.lon, fine.lon) && fits(coarse.lat, fine.lat)) return true;
  }
  return false;
}

// The places of fixes, in which a place that comes again with other digits is spelt as it was first.
std::vector<LonLat> spelt_alike(std::span<const Fix> fixes) {
  constexpr std::size_t kLookBack = 500;
  std::vector<LonLat> places;
  for (std::size_t i = 0, original = 0; i < fixes.size(); ++i, ++original) {
    const auto is_original = [&] { return same_but_for_rounding(fixes[original].place, fixes[i].place); };
    // A copy most likely goes on as its original did. Several fixes of a stop may round alike.
    if (original == i || !is_original()) original = i - std::min(i, kLookBack);
    while (original < i && !is_original()) ++original;
    places.push_back(original < i ? places[original] : fixes[i].place);
  }
  return places;
}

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

// Fixes of the same time and place. Under a coarse clock, those of a vehicle that stands are real.
class Repeats {
 public:
  explicit Repeats(std::span<const Fix> trace) : trace_(trace), repeated_(trace.size()) {
    for (std::size_t begin = 0, end = 1; begin < trace.size(); begin = end++) {
      while (end < trace.size() && trace[end].time == trace[begin].time) ++end;
      if (end > begin + 1) mark_ties(begin, end);
    }
  }

  bool is_copy(std::size_t fix) const { return repeated_[fix] && (!coarse_clock_ || repeats_a_drive_); }

 private:
  // A vehicle may come back to a place within one tick, but not take the same step again.
  void mark_ties(std::size_t begin, std::size_t end) {
    constexpr double kJitter = 50;  // Metres.
    std::set<std::array<double, 4>> steps;
    std::optional<LonLat> first_repeat;
    const std::vector<LonLat> places = spelt_alike(trace_.subspan(begin, end - begin));
    for (std::size_t i = begin + 1; i < end; ++i) {
      const LonLat from = places[i - 1 - begin], to = places[i - begin];
      repeated_[i] = from == to;
      if (from == to) continue;
      coarse_clock_ = true;
      if (steps.insert({from.lon, from.lat, to.lon, to.lat}).second) continue;
      repeated_[i - 1] = repeated_[i] = true;
      if (!first_repeat) first_repeat = from;
      repeats_a_drive_ = repeats_a_drive_ || distance(*first_repeat, to) > kJitter;
    }
  }

  std::span<const Fix> trace_;
  std::vector<bool> repeated_;
  bool coarse_clock_ = false, repeats_a_drive_ = false;
};

}  // namespace

bool same_but_for_rounding(LonLat a, LonLat b) {
  if (std::abs(a.lon - b.lon) > 1e-3 || std::abs(a.lat - b.lat) > 1e-3) return false;
  const auto same_float = [](double x, double y) { return static_cast<float>(x) == static_cast<float>(y); };
  return (same_float(a.lon, b.lon) && same_float(a.lat, b.lat)) || is_rounding_of(a, b) ||
         is_rounding_of(b, a);
}

std::span<Fix> without_copies(std::span<Fix> trace) {
  if (std::ranges::none_of(trace, &Fix::is_timed)) return first_period(trace);
  const Repeats repeats(trace);
  std::size_t kept = 0;
  for (std::size_t i = 0; i < trace.size(); ++i) {
    if (!repeats.is_copy(i)) trace[kept++] = trace[i];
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
