#include "onward/timing/batch.h"

#include <algorithm>
#include <array>

#include "onward/timing/nominal.h"

namespace onward::timing {
namespace {

// Adam moves a rare trait's vector as fast as a common one's. So a vector counts by half with this many
// trips.
constexpr float kTripsToTrustRoad = 60, kTripsToTrustEnd = 600, kTripsToTrustHour = 1000;

float flag(bool value) { return value ? 1 : 0; }

template <std::size_t kWidth>
void append(std::vector<float>& features, const std::array<float, kWidth>& row) {
  features.insert(features.end(), row.begin(), row.end());
}

}  // namespace

BatchBuilder::BatchBuilder(const Network& network, const table::TimeZone& zone, const KnownTraits& known,
                           bool counted)
    : network_(network),
      zone_(zone),
      known_(known),
      counted_(counted),
      step_places_(network.turn_count() + network.edge_count()),
      row_places_(known.vector_count()) {}

void BatchBuilder::add(const Leg& leg) {
  float metres = 0, nominal = 0;
  for (std::size_t i = 0; i < leg.edges.size(); ++i) {
    const Index place = place_of(step_of(leg, i));
    const float share = driven_share(network_, leg, i), seconds = share * step_seconds_[place];
    batch_.legs.values.push_back(place);
    batch_.driving.push_back(seconds / kTimeUnit);
    batch_.waiting.push_back(kJunctionSeconds / kTimeUnit);
    metres += share * network_.length(leg.edges[i]);
    nominal += seconds;
  }
  batch_.each_leg.push_back(batch_.legs.size());
  batch_.legs.end_row();
  describe_clock(leg.depart);
  describe_ends(leg, metres, nominal);
}

Index BatchBuilder::place_of(Turn step) {
  const std::optional<Index> turn = network_.find_turn(step.from, step.to);
  const Index number = turn ? *turn : network_.turn_count() + step.from;
  if (step_places_[number] == 0) {
    describe_step(turn ? step : Turn{step.from, kNoEdge});
    step_places_.change(number) = step_seconds_.size();
  }
  return step_places_[number] - 1;
}

void BatchBuilder::describe_step(Turn step) {
  const Index edge = step.from;
  const bool turns = step.to != kNoEdge;
  const auto rank = [&](Index road) { return static_cast<float>(network_.road_class(road)); };
  const float angle = turns ? network_.turn_angle(edge, step.to) / (std::numbers::pi_v<float> / 2) : 0;
  const std::size_t exits = network_.successors()[edge].size();
  traits_.clear();
  add_step_traits(network_, step, traits_);
  const float on_edge = other_trips(traits_[kEdgeTrait]), on_turn = other_trips(traits_[kTurnTrait]);

  std::array<float, Batch::kStepWidth> row{std::log1p(network_.length(edge)) - 4,
                                           network_.speed_limit(edge) / 50,
                                           flag(network_.highway(edge).ends_with("_link")),
                                           flag(!turns),
                                           std::max(angle, 0.0f),
                                           std::max(-angle, 0.0f),
                                           flag(turns && network_.is_u_turn(edge, step.to)),
                                           turns ? (rank(step.to) - rank(edge)) / 2 : 0,
                                           flag(exits > 1),
                                           flag(exits > 2),
                                           flag(exits > 3),
                                           flag(turns && network_.predecessors()[step.to].size() > 1),
                                           flag(turns && network_.predecessors()[step.to].size() > 2),
                                           std::log1p(on_edge) / 2 - 1.5f,
                                           std::log((on_turn + 0.5f) / (on_edge + 1)) / 2,
                                           std::sin(network_.end_bearing(edge)) / 2,
                                           std::cos(network_.end_bearing(edge)) / 2};
  row[Batch::kStepWidth - kRoadClassCount + static_cast<std::size_t>(network_.road_class(edge))] = 1;
  append(batch_.steps.features, row);
  add_vectors(batch_.steps, kTripsToTrustRoad);
  step_seconds_.push_back(nominal_seconds(network_, edge));
}

void BatchBuilder::describe_clock(double depart) {
  std::array<float, Batch::kClockWidth> row{};
  traits_.clear();
  if (std::isnan(depart)) {
    row.back() = 1;
  } else {
    const table::LocalTime time = zone_.local(depart);
    for (std::size_t wave = 0; wave < 7; ++wave) {
      const float phase = (wave + 1) * time.hour * std::numbers::pi_v<float> / 12;
      const float height = 1 / std::sqrt(wave + 1.0f);
      row[2 * wave] = height * std::sin(phase);
      row[2 * wave + 1] = height * std::cos(phase);
    }
    row[14] = flag(time.weekday >= 5);
    add_clock_traits(time, traits_);
  }
  append(batch_.clocks.features, row);
  add_vectors(batch_.clocks, kTripsToTrustHour);
}

void BatchBuilder::describe_ends(const Leg& leg, float metres, float nominal) {
  // A route that goes far out of its way has most often called somewhere.
  float winding = 0, furthest = 0;
  if (network_.has_geometry()) {
    const LocalPlane plane(network_.start(leg.edges.front()));
    const Offset end = plane(network_.end(leg.edges.back()));
    const double direct = end.length() + 100;
    winding = std::log((metres + 100) / direct);
    for (std::size_t i = 0; i < leg.edges.size(); i += 4) {
      const Offset place = plane(network_.end(leg.edges[i]));
      furthest = std::max<float>(furthest, (place.length() + (end - place).length() + 100) / direct);
    }
    furthest = std::log(furthest);
  }
  const auto edge_size = [&](Index edge, float offset) {
    return std::isnan(offset) ? std::log1p(network_.length(edge)) / 2 - 2 : 0;
  };
  append(batch_.ends.features,
         std::array<float, Batch::kLegWidth>{
             std::log((nominal + 1) / kTimeUnit), std::log((metres + 10) / 3000),
             std::log(leg.edges.size() / 40.0f), winding, std::min(winding, 0.7f) * 2, furthest,
             flag(leg.under_way), flag(leg.drives_on), edge_size(leg.edges.front(), leg.from_offset),
             edge_size(leg.edges.back(), leg.to_offset), std::min(furthest, 0.3f) * 4});
  traits_.clear();
  add_end_traits(network_, leg, traits_);
  add_vectors(batch_.ends, kTripsToTrustEnd);
}

void BatchBuilder::add_vectors(Described& described, float half_trust) {
  for (const Trait trait : traits_) {
    const KnownTraits::Entry& entry = known_.find(trait);
    if (entry.trips < KnownTraits::kLeastTrips) continue;
    if (row_places_[entry.row] == 0) {
      batch_.rows.push_back(entry.row);
      row_places_.change(entry.row) = batch_.rows.size();
    }
    described.vectors.values.push_back(row_places_[entry.row] - 1);
    described.weights.push_back(entry.trips / (entry.trips + half_trust));
  }
  described.vectors.end_row();
}

float BatchBuilder::other_trips(Trait trait) const {
  return std::max(known_.find(trait).trips - flag(counted_), 0.0f);
}

}  // namespace onward::timing
