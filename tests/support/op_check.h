#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <vector>

#include "onward/backend/device.h"
#include "onward/nn/ops.h"

namespace onward {

// A plain double-precision matrix, for references.
struct Plain {
  std::size_t rows, cols;
  std::vector<double> values = std::vector<double>(rows * cols);

  double& operator()(std::size_t row, std::size_t col = 0) { return values[row * cols + col]; }
  double operator()(std::size_t row, std::size_t col = 0) const { return values[row * cols + col]; }
};

// Values from U(±bound) that fp32 holds exactly. Each call differs, and each test sees the same sequence.
Plain random_plain(std::size_t rows, std::size_t cols, double bound = 1);
// Each row lists from `least` to `most` distinct columns, in ascending order.
Jagged<Index> random_lists(std::size_t rows, std::size_t columns, std::size_t least, std::size_t most);

const Parameter* add_filled(Parameters& parameters, const Plain& values);
void fill_gradient(Var y, float slope);
// Changes one number of a parameter.
void set_weight(const Parameter& parameter, std::size_t place, float value);

// A gradient with all its parts summed.
Plain summed(const Backend& backend, const ParameterGradient& gradient);

// Tests of this fixture run once for each device and precision.
class OpTest : public testing::TestWithParam<Device> {
 protected:
  using Inputs = std::vector<const Parameter*>;
  using Op = std::function<Var(Tape&, const Inputs&)>;
  using Reference = std::function<Plain(const std::vector<Plain>&)>;

  void SetUp() override;
  const Backend& backend() const { return *backend_; }

  // Compares the op with the reference, and its gradients with the reference's finite differences, on one
  // thread and on three. An op that returns a loss must say so, since nothing flows back into it.
  void check(const std::vector<Plain>& inputs, const Op& op, const Reference& reference,
             bool is_loss = false) const;

 private:
  const Backend* backend_ = nullptr;
};

}  // namespace onward
