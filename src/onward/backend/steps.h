#pragma once

// The constants of one step of an optimiser.
namespace onward {

struct AdamStep {
  float rate;     // With both bias corrections applied.
  float epsilon;  // Likewise.
  float beta1, beta2;
  float l2;  // Times the weight, added to the gradient.
};

struct RmsPropStep {
  float rate, decay, epsilon;
  float largest_norm;  // Of all gradients together, which are scaled down to it.
};

}  // namespace onward
