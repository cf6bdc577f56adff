#pragma once

#include <fmt/core.h>

#include <stdexcept>

#include "onward/nn/tape.h"

namespace onward {

// A wrong shape is a fault in a model's code, not in the user's input.
inline void expect_shape(const char* op, Var x, std::size_t rows, std::size_t cols) {
  if (x.rows() == rows && x.cols() == cols) return;
  throw std::logic_error(
      fmt::format("{} needs a {} x {} matrix, not {} x {}", op, rows, cols, x.rows(), x.cols()));
}

}  // namespace onward
