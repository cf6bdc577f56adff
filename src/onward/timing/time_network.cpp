#include "onward/timing/time_network.h"

#include "onward/nn/regression.h"

namespace onward::timing {
namespace {

constexpr std::size_t kVectorWidth = 16, kStepUnits = 32, kClockUnits = 32, kLegUnits = 64, kKinds = 16;
constexpr float kDropout = 0.1f;

Var layer(Tape& tape, const Described& described, Var vectors, std::size_t width, Linear weights) {
  return relu(linear({tape.constant(described.features, width),
                      gather(vectors, described.vectors, tape.constant(described.weights))},
                     weights));
}

}  // namespace

TimeNetwork::TimeNetwork(std::size_t vector_count, const Backend& backend)
    : parameters_(backend),
      vectors_(parameters_.add("time.vectors", std::max<std::size_t>(vector_count, 1), kVectorWidth)),
      step_(parameters_.add_linear("time.step", Batch::kStepWidth + kVectorWidth, kStepUnits)),
      driving_(parameters_.add_linear("time.driving", kStepUnits, kKinds)),
      waiting_(parameters_.add_linear("time.waiting", kStepUnits, kKinds)),
      clock_(parameters_.add_linear("time.clock", Batch::kClockWidth + kVectorWidth, kClockUnits)),
      traffic_(parameters_.add_linear("time.traffic", kClockUnits, kKinds)),
      leg_(parameters_.add_linear("time.leg", Batch::kLegWidth + kVectorWidth + kClockUnits + 1, kLegUnits)),
      quantiles_(parameters_.add_linear("time.quantiles", kLegUnits + 1, kLevels.size())) {}

void TimeNetwork::initialise(float log_factor, std::uint64_t seed) {
  for (const Linear& weights : {step_, driving_, waiting_, clock_, traffic_, leg_})
    fill_uniform(*weights.weight, std::sqrt(0.75f / weights.weight->value.rows), seed);
  // Low on the sigmoid, a step has room to be many times slower than the map says.
  constexpr float kStart = -2;
  for (const Linear& weights : {driving_, waiting_}) weights.bias->fill(kStart);
  const float log_start = std::log(kKinds / 2.0f / (1 + std::exp(-kStart)));
  quantiles_.weight->edit([](const HostMatrix& rows) { std::ranges::fill(rows.row(kLegUnits), 1.0f); });
  quantiles_.bias->edit([&](const HostMatrix& biases) {
    for (std::size_t level = 0; level < kLevels.size(); ++level)
      biases[level] = log_factor - log_start + 0.7f * (kLevels[level] - 0.5f);
  });
}

TimeNetwork::Parts TimeNetwork::parts(Tape& tape, const Batch& batch) const {
  const Var vectors = tape.lookup(vectors_, batch.rows);
  const Var steps = layer(tape, batch.steps, vectors, Batch::kStepWidth, step_);
  const Var clock = layer(tape, batch.clocks, vectors, Batch::kClockWidth, clock_);
  return {vectors, sigmoid(linear(steps, driving_)), sigmoid(linear(steps, waiting_)), clock,
          sigmoid(linear(clock, traffic_))};
}

Var TimeNetwork::quantiles(Tape& tape, const Batch& batch) const {
  const Parts part = parts(tape, batch);
  const Var by_kind = add(gather(part.driving, batch.legs, tape.constant(batch.driving)),
                          gather(part.waiting, batch.legs, tape.constant(batch.waiting)));
  const Var sum = logarithm(dots(by_kind, part.traffic, batch.each_leg));
  const Var ends = gather(part.vectors, batch.ends.vectors, tape.constant(batch.ends.weights));
  const Var leg =
      relu(linear({tape.constant(batch.ends.features, Batch::kLegWidth), ends, part.clock, sum}, leg_));
  return linear({dropout(leg, kDropout), sum}, quantiles_);
}

std::vector<float> TimeNetwork::step_times(Tape& tape, const Batch& batch) const {
  const Parts part = parts(tape, batch);
  const std::span driving = dots(part.traffic, part.driving, batch.legs).read();
  const std::span waiting = dots(part.traffic, part.waiting, batch.legs).read();
  std::vector<float> times(batch.driving.size());
  for (std::size_t i = 0; i < times.size(); ++i)
    times[i] = driving[i] * batch.driving[i] + waiting[i] * batch.waiting[i];
  return times;
}

}  // namespace onward::timing
