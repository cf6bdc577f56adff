#pragma once

#include "onward/nn/tape.h"

// Ops for predicting an amount.
namespace onward {

// Of numbers that are positive.
Var logarithm(Var x);

// A loss: scale × the sum of the pinball losses, which is least where each column of x is the quantile of
// the targets at its level. There is a target for each row.
Var quantile_loss(Var x, std::span<const float> targets, std::span<const float> levels, float scale);

}  // namespace onward
