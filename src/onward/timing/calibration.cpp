#include "onward/timing/calibration.h"

#include <algorithm>
#include <vector>

#include "onward/timing/time_network.h"

namespace onward::timing {
namespace {

// Fewer trips than the first say nothing of a tenth of them, and fewer than the second little of a slope.
constexpr std::size_t kLeastTrips = 20, kLeastForSlopes = 200;

// Of a further draw, the share `level` is expected to lie below it.
float quantile_of(std::vector<float> values, float level) {
  const auto place = values.begin() + std::min<std::size_t>(level * values.size(), values.size() - 1);
  std::nth_element(values.begin(), place, values.end());
  return *place;
}

struct Line {
  float shift = 0, slope = 0;
  double loss = INFINITY;
};

Line line_with_slope(std::span<const float> x, std::vector<float> y, float level, float slope) {
  for (std::size_t i = 0; i < y.size(); ++i) y[i] -= slope * x[i];
  Line line{quantile_of(y, level), slope, 0};
  for (const float value : y) line.loss += (value - line.shift) * (value < line.shift ? level - 1 : level);
  return line;
}

// Quantile regression.
Line best_line(std::span<const float> x, const std::vector<float>& y, float level) {
  const int steps = y.size() < kLeastForSlopes ? 0 : 50;
  Line best;
  for (int step = -steps; step <= steps; ++step) {
    if (const Line line = line_with_slope(x, y, level, 0.01f * step); line.loss < best.loss) best = line;
  }
  return best;
}

}  // namespace

Quantiles Calibration::operator()(Quantiles raw) const {
  const float median = std::min(std::max(raw[1], shortest), longest);
  for (std::size_t level = 0; level < raw.size(); ++level)
    raw[level] += shifts[level] + slopes[level] * median;
  return {std::min(raw[0], raw[1]), raw[1], std::max(raw[1], raw[2])};
}

Calibration calibrate(std::span<const Quantiles> raw, std::span<const float> truths) {
  if (raw.size() < kLeastTrips) return {};
  std::vector<float> medians, errors(raw.size());
  for (const Quantiles& quantiles : raw) medians.push_back(quantiles[1]);
  Calibration calibration{.shortest = quantile_of(medians, 0.01f),
                          .longest = quantile_of(medians, 0.99f),
                          .trips = static_cast<float>(raw.size())};
  for (float& median : medians) median = std::clamp(median, calibration.shortest, calibration.longest);
  for (std::size_t level = 0; level < kLevels.size(); ++level) {
    for (std::size_t i = 0; i < raw.size(); ++i) errors[i] = truths[i] - raw[i][level];
    const Line line = best_line(medians, errors, kLevels[level]);
    calibration.shifts[level] = line.shift;
    calibration.slopes[level] = line.slope;
  }
  return calibration;
}

}  // namespace onward::timing
