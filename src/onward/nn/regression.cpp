#include "onward/nn/regression.h"

#include "onward/nn/shape.h"

namespace onward {

Var logarithm(Var x) {
  const RegressionKernels* regression = x.tape().backend().regression.get();
  const Var y = x.tape().result(x.rows(), x.cols());
  regression->logarithm(y.value(), x.value());
  y.tape().on_backward(
      y, [=](Matrix d_y) { regression->logarithm_backward(x.gradient_term(), d_y, x.value()); });
  return y;
}

Var quantile_loss(Var x, std::span<const float> targets, std::span<const float> levels, float scale) {
  expect_shape("quantile_loss", x, targets.size(), levels.size());
  const Var loss = x.tape().result(1, 1);
  x.tape().backend().regression->quantile_loss(loss.value(), x.gradient_term(), x.value(), targets, levels,
                                               scale);
  return loss;
}

}  // namespace onward
