#include "onward/routes/features.h"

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
float* put(float* out, Numbers... numbers) {
  ((*out++ = static_cast<float>(numbers)), ...);
  return out;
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
  LeastRegrets(Hints step, std::size_t turns) {
    for (const Hint hint : step.empty() ? step : step.subspan(kHintsBeforeTurns, turns)) {
      for (const Metric metric : {kLength, kHabit}) {
        second[metric] = std::min(second[metric], std::max(first[metric], hint[metric]));
        first[metric] = std::min(first[metric], hint[metric]);
      }
    }
  }

  Hint first{255, 255}, second{255, 255};
};

}  // namespace

Features::Features(const Traffic& traffic) {
  const Network& network = traffic.network();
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
      road.length = network.length(edge) / traffic.mean_length();
      road.log_length = std::log(0.1f + road.length);
      road.rank = 1 - static_cast<float>(network.road_class(edge)) / 3;
      if (!network.has_geometry()) continue;
      const Offset end = plane(network.end(edge));
      road.end = {static_cast<float>(end.x / traffic.mean_length()),
                  static_cast<float>(end.y / traffic.mean_length())};
      road.enters = heading(network.start_bearing(edge));
      road.leaves = heading(network.end_bearing(edge));
    }
  });
  double squares = 0;
  for (const Road& road : roads_) squares += road.end.x * road.end.x + road.end.y * road.end.y;
  if (squares > 0) spread_ = std::sqrt(squares / count);
}

Features::Aim Features::aim(Index edge, Index destination) const {
  if (destination == kNoEdge) return {};
  const float x = roads_[destination].end.x - roads_[edge].end.x,
              y = roads_[destination].end.y - roads_[edge].end.y;
  const float distance = std::sqrt(x * x + y * y), scale = 1 / (distance + 1e-6f);
  return {{x * scale, y * scale}, distance};
}

void Features::prefetch(const Traffic& traffic, Route steps) const {
  const Network& network = traffic.network();
  for (const Index edge : steps) {
    const std::size_t first = network.successors().offsets[edge];
    __builtin_prefetch(network.successors().values.data() + first);
    __builtin_prefetch(network.u_turns().data() + first);
    __builtin_prefetch(traffic.counts().data() + first);
    __builtin_prefetch(&traffic.departures(edge));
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
  if (edge == kNoEdge) return;
  const float x = roads_[edge].end.x / spread_, y = roads_[edge].end.y / spread_;
  row = put(row, 1, x, y, std::sqrt(x * x + y * y));
  for (const float phase : {x / 2, y / 2, (x + y) * 0.7f, (x - y) * 0.7f, 2 * x, 2 * y})
    row = put(row, wave(phase), wave(phase + 0.25f));
}

void Features::add_step(const Step& step, std::vector<float>& out) const {
  add_place(step.edge, out);
  const Road& road = roads_[step.edge];
  const Aim ahead = aim(step.edge, step.destination);
  float* row = put(extend(out, kStepWidth - kPlaceWidth), road.leaves.x, road.leaves.y, road.log_length / 2,
                   road.rank);
  if (step.hints.empty()) return;
  row = put(row, 1, ahead.direction.x, ahead.direction.y, std::log(1 + ahead.distance) / 2);
  for (const Metric metric : {kLength, kHabit})
    row = put(row, step.hints[0][metric] * kPerByte, step.hints[1][metric] * kPerByte,
              step.hints[1][metric] > 0);
}

void Features::add_turns(const Traffic& traffic, const Step& step, std::vector<float>& out) const {
  const Network& network = traffic.network();
  const Road& road = roads_[step.edge];
  const Route turns = network.successors()[step.edge];
  const std::size_t first = network.successors().offsets[step.edge];
  const float departures = log_of_count(traffic.departures(step.edge) - (step.counted_next != kNoEdge));
  const Aim ahead = aim(step.edge, step.destination);
  const float log_distance = std::log(1 + ahead.distance);
  const LeastRegrets least(step.hints, turns.size());
  float* rows = extend(out, turns.size() * kTurnWidth);

  for (std::size_t i = 0; i < turns.size(); ++i) {
    const Road& next = roads_[turns[i]];
    const std::uint32_t count = traffic.counts()[first + i] - (turns[i] == step.counted_next);
    const float straight = road.leaves.x * next.enters.x + road.leaves.y * next.enters.y;
    const float left = road.leaves.x * next.enters.y - road.leaves.y * next.enters.x;
    float* row = put(rows + i * kTurnWidth, straight, left, std::abs(left), network.u_turns()[first + i],
                     next.log_length / 2, next.rank, road.rank, next.rank == road.rank, 2.0f / turns.size());
    row = put(row, (log_of_count(count) - departures) / 2, count == 0, departures / 4);
    if (step.hints.empty()) continue;

    const Aim then = aim(turns[i], step.destination);
    const float progress = (ahead.distance - then.distance) / (next.length + 0.01f);
    row = put(row, 1, turns[i] == step.destination, log_distance / 2, std::clamp(progress, -1.0f, 1.0f),
              ahead.direction.x * next.enters.x + ahead.direction.y * next.enters.y,
              then.direction.x * next.leaves.x + then.direction.y * next.leaves.y);
    for (const Metric metric : {kLength, kHabit}) {
      // How good the best of the other turns is, which the softmax alone cannot weigh by context.
      const std::uint8_t own = step.hints[kHintsBeforeTurns + i][metric],
                         rival = (own == least.first[metric] ? least.second : least.first)[metric];
      const float regret = own * kPerByte;
      const float to_go = step.hints[0][metric] * kPerByte;
      row = put(row, regret, regret * regret * regret / 2, regret == 0, rival * kPerByte, to_go,
                regret * to_go, step.hints[1][metric] * kPerByte);
    }
  }
}

}  // namespace onward::routes
