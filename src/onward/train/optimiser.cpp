#include "onward/train/optimiser.h"

#include <cmath>

namespace onward {

Adam::Adam(const Parameters& parameters, AdamSettings settings)
    : settings_(settings), moments_(parameters.backend()) {
  for (const Parameter& parameter : parameters) {
    const Matrix value = parameter.value;
    states_.push_back({value, moments_.add("adam.mean." + parameter.name, value.rows, value.cols)->value,
                       moments_.add("adam.square." + parameter.name, value.rows, value.cols)->value});
  }
}

void Adam::step(std::span<const ParameterGradient> gradients, float rate, std::size_t number) {
  const double mean_weight = 1 - std::pow(settings_.beta1, number);
  const double root_weight = std::sqrt(1 - std::pow(settings_.beta2, number));
  const AdamStep step{static_cast<float>(rate * root_weight / mean_weight),
                      static_cast<float>(settings_.epsilon * root_weight), settings_.beta1, settings_.beta2,
                      settings_.l2};
  for (const auto& [parameter, gradient] : gradients) {
    moments_.backend().updates->adam(states_[parameter->number], gradient, step);
  }
}

}  // namespace onward
