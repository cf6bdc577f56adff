#include "onward/timing/traits.h"

#include <tsl/robin_map.h>

#include <algorithm>
#include <array>
#include <bit>

#include "onward/base/hash.h"
#include "onward/base/random.h"

namespace onward::timing {
namespace {

// Saved models hold traits that were made with these numbers.
enum Kind : std::uint64_t {
  kEdge,
  kStreet,
  kSquare,
  kOrigin,
  kDestination,
  kVehicle,
  kWeekday,
  kPartOfDay,
  kHour
};
constexpr std::array kSquareMetres{125, 500, 2000};

Trait trait_of(std::initializer_list<std::uint64_t> parts) { return Random(parts).bits(); }

Trait edge_trait(const Network& network, Index edge) { return hash_of(network.edge_ids()[edge], kEdge); }

void add_squares(Kind kind, LonLat place, std::vector<Trait>& traits) {
  const double north = place.lat * kMetresPerDegree;
  const double east = place.lon * kMetresPerDegree * std::cos(std::round(place.lat) * kRadiansPerDegree);
  for (const int metres : kSquareMetres) {
    const auto number = [&](double distance) {
      return static_cast<std::uint64_t>(std::llround(distance / metres));
    };
    traits.push_back(trait_of({kind, static_cast<std::uint64_t>(metres), number(east), number(north)}));
  }
}

}  // namespace

void add_step_traits(const Network& network, Turn step, std::vector<Trait>& traits) {
  const Trait edge = edge_trait(network, step.from);
  traits.push_back(edge);
  traits.push_back(trait_of({edge, step.to == kNoEdge ? 0 : edge_trait(network, step.to)}));
  if (const std::string_view name = network.name(step.from); !name.empty())
    traits.push_back(hash_of(name, kStreet));
  if (network.has_geometry()) add_squares(kSquare, network.end(step.from), traits);
}

void add_end_traits(const Network& network, const Leg& leg, std::vector<Trait>& traits) {
  const auto add_end = [&](Kind kind, Index edge) {
    traits.push_back(trait_of({kind, edge_trait(network, edge)}));
    if (network.has_geometry())
      add_squares(kind, towards(network.start(edge), network.end(edge), 0.5), traits);
  };
  if (!leg.under_way) add_end(kOrigin, leg.edges.front());
  if (!leg.drives_on) add_end(kDestination, leg.edges.back());
  if (!leg.vehicle.empty()) traits.push_back(hash_of(leg.vehicle, kVehicle));
}

void add_clock_traits(table::LocalTime time, std::vector<Trait>& traits) {
  const auto weekday = static_cast<std::uint64_t>(time.weekday), hour = static_cast<std::uint64_t>(time.hour);
  traits.push_back(trait_of({kWeekday, weekday}));
  traits.push_back(trait_of({kPartOfDay, weekday, hour / 4}));
  traits.push_back(trait_of({kHour, weekday / 5, hour}));
}

KnownTraits::KnownTraits(std::vector<Trait> traits, std::vector<std::uint32_t> trips)
    : traits_(std::move(traits)), trips_(std::move(trips)), slots_(std::bit_ceil(2 * traits_.size() + 1)) {
  for (Index row = 0; row < traits_.size(); ++row) {
    slots_[slot_of(traits_[row])] = {traits_[row], trips_[row], row};
    if (trips_[row] >= kLeastTrips) vector_count_ = row + 1;
  }
}

KnownTraits count_traits(const Network& network, const table::TimeZone& zone, std::span<const Leg> legs,
                         const KnownTraits& before) {
  tsl::robin_map<Trait, std::uint32_t> counts;
  for (std::size_t row = 0; row < before.traits().size(); ++row)
    counts[before.traits()[row]] = before.trips()[row];
  std::vector<Trait> own;
  for (const Leg& leg : legs) {
    own.clear();
    for (std::size_t i = 0; i < leg.edges.size(); ++i) add_step_traits(network, step_of(leg, i), own);
    add_end_traits(network, leg, own);
    if (!std::isnan(leg.depart)) add_clock_traits(zone.local(leg.depart), own);
    std::sort(own.begin(), own.end());
    own.erase(std::unique(own.begin(), own.end()), own.end());
    for (const Trait trait : own) ++counts[trait];
  }

  std::vector<std::pair<std::uint32_t, Trait>> ranked;
  for (const auto& [trait, trips] : counts) ranked.emplace_back(trips, trait);
  std::sort(ranked.rbegin(), ranked.rend());
  std::vector<Trait> traits;
  std::vector<std::uint32_t> trips;
  for (const auto& [count, trait] : ranked) {
    traits.push_back(trait);
    trips.push_back(count);
  }
  return {std::move(traits), std::move(trips)};
}

}  // namespace onward::timing
