// These see a few numbers for each example, too few to share out.
#include <cmath>

#include "onward/backend/cpu/cpu.h"

namespace onward::cpu {
namespace {

// Keeps the logarithm finite where a sum has underflowed.
constexpr float kLeastAmount = 1e-12f;

class Regression final : public RegressionKernels {
 public:
  void logarithm(Matrix y, Matrix x) const override {
    for (std::size_t i = 0; i < x.size(); ++i) y.data[i] = std::log(x.data[i] + kLeastAmount);
  }

  void logarithm_backward(Destination d_x, Matrix d_y, Matrix x) const override {
    for (std::size_t i = 0; i < x.size(); ++i)
      d_x.data[i] = (d_x.add ? d_x.data[i] : 0) + d_y.data[i] / (x.data[i] + kLeastAmount);
  }

  void quantile_loss(Matrix loss, Destination d_x, Matrix x, std::span<const float> targets,
                     std::span<const float> levels, float scale) const override {
    double sum = 0;
    for (std::size_t i = 0; i < x.size(); ++i) {
      const float excess = x.data[i] - targets[i / x.cols];
      const float slope = (excess > 0 ? 1.0f : 0.0f) - levels[i % x.cols];
      sum += slope * excess;
      d_x.data[i] = (d_x.add ? d_x.data[i] : 0) + scale * slope;
    }
    *loss.data = static_cast<float>(scale * sum);
  }
};

}  // namespace

void add_regression(Backend& backend) { backend.regression = std::make_unique<Regression>(); }

}  // namespace onward::cpu
