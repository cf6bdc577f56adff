#include "onward/routes/data/features.h"

#include <cmath>

#include "onward/base/parallel.h"

namespace onward::routes {
namespace {

constexpr float kPerByte = 1 / 128.0f;

float* extend(std::vector<float>& out, std::size_t count) {
  out.resize(out.size() + count);
  return out.data() + out.size() - count;
}

template <class... Numbers>
std::array<float, sizeof...(Numbers)> floats(Numbers... numbers) {
  return {static_cast<float>(numbers)...};
}

template <std::size_t kCount>
float* put(float* out, const std::array<float, kCount>& numbers) {
  for (std::size_t i = 0; i < kCount; ++i) out[i] = numbers[i];
  return out + kCount;
}

// A triangle wave of period 1: as good as a sine here, and cheaper.
float wave(float x) {
  return 4 * std::abs(x + 4096 - static_cast<float>(static_cast<int>(x + 4096)) - 0.5f) - 1;
}

float log_of_count(std::uint32_t count) {
  static const auto small = [] {
    std::array<float, 1024> logs{};
    for (std::size_t i = 0; i < logs.size(); ++i) logs[i] = std::log(1.0f + i);
    return logs;
  }();
  return count < small.size() ? small[count] : std::log(1.0f + count);
}

// The two least regrets of a step's turns, in each metric.
struct LeastRegrets {
  LeastRegrets(Guidance step, std::size_t turns) {
    for (const PackedCost packed : step.empty() ? step : step.subspan(kCostsBeforeTurns, turns)) {
      for (const Metric metric : {kLength, kHabit}) {
        second[metric] = std::min(second[metric], std::max(first[metric], packed[metric]));
        first[metric] = std::min(first[metric], packed[metric]);
      }
    }
  }

  PackedCost first{255, 255}, second{255, 255};
};

using Road = Features::Road;

float dot(Features::Vector a, Features::Vector b) { return a.x * b.x + a.y * b.y; }

// From the end of one edge to that of another, as the crow flies.
struct Aim {
  Aim(const Road& from, const Road& to) {
    const float x = to.end.x - from.end.x, y = to.end.y - from.end.y;
    distance = std::sqrt(x * x + y * y);
    const float scale = 1 / (distance + 1e-6f);
    direction = {x * scale, y * scale};
  }

  Features::Vector direction;
  float distance;
};

std::array<float, Features::kPlaceWidth> place_of(const Road& road, float spread) {
  const float x = road.end.x / spread, y = road.end.y / spread;
  std::array<float, Features::kPlaceWidth> place{1, x, y, std::sqrt(x * x + y * y)};
  float* waves = place.data() + 4;
  for (const float phase : {x / 2, y / 2, (x + y) * 0.7f, (x - y) * 0.7f, 2 * x, 2 * y})
    waves = put(waves, floats(wave(phase), wave(phase + 0.25f)));
  return place;
}

// What the groups make their numbers from.
struct AtStep {
  const Road &road, &destination;  // With no destination, both are the step's edge.
  Guidance guidance;
  std::size_t turns;
  float spread;
  float log_departures;
  Aim ahead{road, destination};
  float log_distance = std::log(1 + ahead.distance);
  LeastRegrets least{guidance, turns};
};

struct AtTurn {
  std::size_t place;  // Among the step's turns.
  const Road& next;
  std::uint32_t count;
  bool is_u_turn, arrives;
};

// A group has numbers for a step, and for each turn ahead. Saved models depend on every formula here, so a
// better one is a new group, with a setting of its own.

struct PlaceGroup {
  static constexpr bool kNeedsDestination = false;
  static auto of_step(const AtStep& at) { return place_of(at.road, at.spread); }
  static auto of_turn(const AtStep& /*at*/, const AtTurn& /*turn*/) { return floats(); }
};

struct RoadGroup {
  static constexpr bool kNeedsDestination = false;
  static auto of_step(const AtStep& at) {
    return floats(at.road.leaves.x, at.road.leaves.y, at.road.log_length / 2, at.road.rank);
  }
  static auto of_turn(const AtStep& at, const AtTurn& turn) {
    const Road &road = at.road, &next = turn.next;
    const float left = road.leaves.x * next.enters.y - road.leaves.y * next.enters.x;
    return floats(dot(road.leaves, next.enters), left, std::abs(left), turn.is_u_turn, next.log_length / 2,
                  next.rank, road.rank, next.rank == road.rank, 2.0f / at.turns);
  }
};

struct CountGroup {
  static constexpr bool kNeedsDestination = false;
  static auto of_step(const AtStep& /*at*/) { return floats(); }
  static auto of_turn(const AtStep& at, const AtTurn& turn) {
    return floats((log_of_count(turn.count) - at.log_departures) / 2, turn.count == 0, at.log_departures / 4);
  }
};

struct BearingGroup {
  static constexpr bool kNeedsDestination = true;
  static auto of_step(const AtStep& at) {
    return floats(1, at.ahead.direction.x, at.ahead.direction.y, at.log_distance / 2);
  }
  static auto of_turn(const AtStep& at, const AtTurn& turn) {
    const Aim then(turn.next, at.destination);
    const float progress = (at.ahead.distance - then.distance) / (turn.next.length + 0.01f);
    return floats(1, turn.arrives, at.log_distance / 2, std::clamp(progress, -1.0f, 1.0f),
                  dot(at.ahead.direction, turn.next.enters), dot(then.direction, turn.next.leaves));
  }
};

template <Metric kMetric>
struct RegretGroup {
  static constexpr bool kNeedsDestination = true;
  static auto of_step(const AtStep& at) {
    return floats(at.guidance[0][kMetric] * kPerByte, at.guidance[1][kMetric] * kPerByte,
                  at.guidance[1][kMetric] > 0);
  }
  static auto of_turn(const AtStep& at, const AtTurn& turn) {
    // How good the best of the other turns is, which the softmax alone cannot weigh by context.
    const std::uint8_t own = at.guidance[kCostsBeforeTurns + turn.place][kMetric],
                       rival = (own == at.least.first[kMetric] ? at.least.second : at.least.first)[kMetric];
    const float regret = own * kPerByte, to_go = at.guidance[0][kMetric] * kPerByte;
    return floats(regret, regret * regret * regret / 2, regret == 0, rival * kPerByte, to_go, regret * to_go,
                  at.guidance[1][kMetric] * kPerByte);
  }
};

// In the order of a model's weights.
template <class Visit>
void for_each_group(const Settings& settings, const Visit& visit) {
  if (settings.place_features) visit(PlaceGroup());
  if (settings.road_features) visit(RoadGroup());
  if (settings.count_features) visit(CountGroup());
  if (settings.bearing_features) visit(BearingGroup());
  if (settings.length_features) visit(RegretGroup<kLength>());
  if (settings.habit_features) visit(RegretGroup<kHabit>());
}

template <class Group>
constexpr std::size_t kStepWidth = std::tuple_size_v<decltype(Group::of_step(std::declval<AtStep>()))>;
template <class Group>
constexpr std::size_t kTurnWidth =
    std::tuple_size_v<decltype(Group::of_turn(std::declval<AtStep>(), std::declval<AtTurn>()))>;

}  // namespace

std::size_t Features::step_width(const Settings& settings) {
  std::size_t width = 0;
  for_each_group(settings, [&]<class Group>(Group) { width += kStepWidth<Group>; });
  return width;
}

std::size_t Features::turn_width(const Settings& settings) {
  std::size_t width = 0;
  for_each_group(settings, [&]<class Group>(Group) { width += kTurnWidth<Group>; });
  return width;
}

Features::Features(const TurnCounts& turn_counts) {
  const Network& network = turn_counts.network();
  const std::size_t count = network.edge_count();
  roads_.resize(count);
  LonLat middle;
  for (Index edge = 0; edge < network.data().shapes.size(); ++edge)
    middle = {middle.lon + network.end(edge).lon / count, middle.lat + network.end(edge).lat / count};
  const LocalPlane plane(middle);
  const auto heading = [](float bearing) { return Vector{std::sin(bearing), std::cos(bearing)}; };
  parallel_for(count, kEdgeGrain, [&](Part part) {
    for (Index edge = part.begin; edge < part.end; ++edge) {
      Road& road = roads_[edge];
      road.length = network.length(edge) / turn_counts.mean_length();
      road.log_length = std::log(0.1f + road.length);
      road.rank = 1 - static_cast<float>(network.road_class(edge)) / 3;
      if (!network.has_geometry()) continue;
      const Offset end = plane(network.end(edge));
      road.end = {static_cast<float>(end.x / turn_counts.mean_length()),
                  static_cast<float>(end.y / turn_counts.mean_length())};
      road.enters = heading(network.start_bearing(edge));
      road.leaves = heading(network.end_bearing(edge));
    }
  });
  double squares = 0;
  for (const Road& road : roads_) squares += road.end.x * road.end.x + road.end.y * road.end.y;
  if (squares > 0) spread_ = std::sqrt(squares / count);
}

void Features::prefetch(const TurnCounts& turn_counts, Route steps) const {
  const Network& network = turn_counts.network();
  for (const Index edge : steps) {
    const std::size_t first = network.successors().offsets[edge];
    __builtin_prefetch(network.successors().values.data() + first);
    __builtin_prefetch(network.u_turns().data() + first);
    __builtin_prefetch(turn_counts.counts().data() + first);
    __builtin_prefetch(&turn_counts.departures(edge));
  }
  for (const Index edge : steps) {
    for (const Index next : network.successors()[edge]) {
      __builtin_prefetch(&roads_[next].end);
      __builtin_prefetch(&roads_[next].rank);
    }
  }
}

void Features::add_place(Index edge, std::vector<float>& out) const {
  float* row = extend(out, kPlaceWidth);
  if (edge != kNoEdge) put(row, place_of(roads_[edge], spread_));
}

void Features::add_step(const Settings& settings, const TurnCounts& turn_counts, const Step& step,
                        std::vector<float>& steps, std::vector<float>& turns) const {
  const Network& network = turn_counts.network();
  const Route nexts = network.successors()[step.edge];
  const std::size_t first = network.successors().offsets[step.edge];
  const bool steered = !step.guidance.empty();
  const AtStep at{
      roads_[step.edge], roads_[step.destination != kNoEdge ? step.destination : step.edge],
      step.guidance,     nexts.size(),
      spread_,           log_of_count(turn_counts.departures(step.edge) - (step.counted_next != kNoEdge))};

  // Without a destination, the groups that need one stay zero.
  float* out = extend(steps, step_width(settings));
  for_each_group(settings, [&]<class Group>(Group) {
    if (steered || !Group::kNeedsDestination) put(out, Group::of_step(at));
    out += kStepWidth<Group>;
  });
  out = extend(turns, nexts.size() * turn_width(settings));
  for (std::size_t i = 0; i < nexts.size(); ++i) {
    const AtTurn turn{i, roads_[nexts[i]], turn_counts.counts()[first + i] - (nexts[i] == step.counted_next),
                      network.u_turns()[first + i] != 0, nexts[i] == step.destination};
    for_each_group(settings, [&]<class Group>(Group) {
      if (steered || !Group::kNeedsDestination) put(out, Group::of_turn(at, turn));
      out += kTurnWidth<Group>;
    });
  }
}

}  // namespace onward::routes
