#pragma once

#include "onward/backend/gpu/bodies/places.h"

namespace onward::gpu {

// A summed gradient, of all of a parameter's rows or of some.
struct Slopes {
  Grid grid;
  In values;
  Staged<const Count> rows;

  // Calls `body(where the parameter's row starts, Place, slopes)`.
  template <class Warp, class Body>
  ONWARD_PORTABLE void run(const Warp& warp, std::size_t task, const Body& body) const {
    grid.run(warp, task, [&](std::size_t i, auto at) {
      body((warp(rows) != nullptr ? warp(rows)[i] : i) * grid.cols, at, at.load(values[i]));
    });
  }
};

struct AdamUpdate {
  Slopes slopes;
  float *values, *means, *squares;
  AdamStep step;

  template <class Warp>
  ONWARD_PORTABLE void operator()(const Warp& warp, std::size_t task) const {
    slopes.run(warp, task, [&](std::size_t row, auto at, auto slope) {
      auto value = at.load(values + row), mean = at.load(means + row), square = at.load(squares + row);
      maths::adam(value, mean, square, slope, step);
      at.store(values + row, value);
      at.store(means + row, mean);
      at.store(squares + row, square);
    });
  }
};

struct RmsPropUpdate {
  Slopes slopes;
  float *values, *squares;
  const float* square_norms;
  Count gradients;
  RmsPropStep step;

  template <class Warp>
  ONWARD_PORTABLE void operator()(const Warp& warp, std::size_t task) const {
    const float scale = scalar::clipping_scale(square_norms, gradients, step.largest_norm);
    slopes.run(warp, task, [&](std::size_t row, auto at, auto slope) {
      auto value = at.load(values + row), square = at.load(squares + row);
      maths::rms_prop(value, square, scale * slope, step);
      at.store(values + row, value);
      at.store(squares + row, square);
    });
  }
};

}  // namespace onward::gpu
