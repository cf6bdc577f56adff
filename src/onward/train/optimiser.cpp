#include "onward/train/optimiser.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <stdexcept>

namespace onward {

double warm_cosine(double progress) {
  constexpr double kWarmUp = 0.03;
  return std::min(progress / kWarmUp, (1 + std::cos(std::numbers::pi * progress)) / 2);
}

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
    AdamStep own = step;
    if (gradient.only_rows()) own.rate *= settings_.lookup_rate;
    moments_.backend().updates->adam(states_[parameter->number], gradient, own);
  }
}

RmsProp::RmsProp(const Parameters& parameters, RmsPropSettings settings)
    : settings_(settings),
      squares_(parameters.backend()),
      square_norms_(parameters.backend().matrix(parameters.size(), 1)) {
  for (const Parameter& parameter : parameters)
    squares_.add("rms_prop.square." + parameter.name, parameter.value.rows, parameter.value.cols)->fill(1);
}

void RmsProp::step(std::span<const ParameterGradient> gradients, float rate, std::size_t /*number*/) {
  const Backend& backend = squares_.backend();
  std::size_t count = 0;
  for (const auto& [parameter, gradient] : gradients) {
    if (gradient.factored.weights != nullptr || (gradient.dense && gradient.row_values))
      throw std::logic_error("cannot clip the gradient of " + parameter->name + ", which is in parts");
    backend.elements->sum_of_squares(square_norms_.slice(count++, 1),
                                     gradient.dense ? gradient.dense : gradient.row_values);
  }
  for (const auto& [parameter, gradient] : gradients) {
    backend.updates->rms_prop(parameter->value, squares_.begin()[parameter->number].value, gradient,
                              square_norms_.slice(0, count),
                              {rate, settings_.decay, settings_.epsilon, settings_.largest_norm});
  }
}

}  // namespace onward
