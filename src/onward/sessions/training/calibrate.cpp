#include "onward/sessions/training/calibrate.h"

#include <algorithm>
#include <utility>

namespace onward::sessions {
namespace {

constexpr double kStep = 0.75, kMostShift = 5;
// Fewer would choose by chance.
constexpr std::size_t kLeastExamples = 100;

double quality(const Accuracy& accuracy) { return accuracy.recall + accuracy.mrr; }

}  // namespace

Accuracy accuracy_with_shift(float& bias, double shift, const std::function<Accuracy()>& measure) {
  const float learned = std::exchange(bias, static_cast<float>(bias + shift));
  const Accuracy shifted = measure();
  bias = learned;
  return shifted;
}

double choose_repeat_shift(float& bias, const Accuracy& accuracy, const std::function<Accuracy()>& measure) {
  if (accuracy.examples < kLeastExamples) return 0;
  const auto quality_at = [&](double shift) { return quality(accuracy_with_shift(bias, shift, measure)); };

  // Walks uphill in coarse steps. The top of a parabola through the last three is steadier than a finer
  // search.
  double middle = kStep, below = quality(accuracy), at = quality_at(middle),
         above = quality_at(middle + kStep);
  while (above > at && middle < kMostShift) {
    middle += kStep;
    below = std::exchange(at, std::exchange(above, quality_at(middle + kStep)));
  }
  const double bend = below - 2 * at + above;
  if (bend >= 0) return above > below ? middle + kStep : middle - kStep;
  return middle + kStep * std::clamp((below - above) / (2 * bend), -1.0, 1.0);
}

}  // namespace onward::sessions
