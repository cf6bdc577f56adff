#pragma once

#include "onward/backend/gpu/bodies/places.h"

// Short softmaxes and losses. Each thread takes a row.
namespace onward::gpu {

// The sum of `term(row)` over the rows of one task.
template <class Warp, class Term>
ONWARD_PORTABLE float sum_over_task(const Warp& warp, std::size_t task, Count rows, const Term& term) {
  return sum_of(warp, least<std::size_t>(kWarp, rows - task * kWarp),
                [&](Count lane) { return term(task * kWarp + lane); });
}

// With a d_y, x is the softmax, and it puts the gradient.
struct Softmax {
  Grid grid;
  Out y;
  Lists lists;
  const float *x, *d_y;

  template <class Warp>
  ONWARD_PORTABLE void operator()(const Warp& warp, std::size_t task) const {
    grid.run(warp, task, [&](std::size_t row, auto) {
      d_y != nullptr ? scalar::softmax_backward(y[0], lists.entries(warp, row), d_y, x)
                     : scalar::softmax(y.numbers, lists.entries(warp, row), x);
    });
  }
};

struct CrossEntropy {
  Count rows;
  Total loss;
  scalar::CrossEntropy loss_of;
  Lists lists;
  Staged<const Count> chosen;

  template <class Warp>
  ONWARD_PORTABLE void operator()(const Warp& warp, std::size_t task) const {
    loss.add(warp, task, loss_of.scale * sum_over_task(warp, task, rows, [&](std::size_t row) {
                           return loss_of(row, lists.entries(warp, row), warp(chosen)[row]);
                         }));
  }
};

struct QuantileLoss {
  Count rows;
  Total loss;
  Out d_x;
  In x;
  Staged<const float> targets, levels;
  float scale;

  template <class Warp>
  ONWARD_PORTABLE void operator()(const Warp& warp, std::size_t task) const {
    loss.add(warp, task, scale * sum_over_task(warp, task, rows, [&](std::size_t row) {
                           float sum = 0;
                           for (Count col = 0; col < x.stride; ++col) {
                             const float excess = x[row][col] - warp(targets)[row];
                             const float slope = scalar::pinball_slope(excess, warp(levels)[col]);
                             d_x[row].put(col, scale * slope);
                             sum += slope * excess;
                           }
                           return sum;
                         }));
  }
};

}  // namespace onward::gpu
