// These see a few numbers for each example, too few to share out.
#include "onward/backend/address.h"
#include "onward/backend/cpu/cpu.h"
#include "onward/backend/scalar_maths.h"

namespace onward::cpu {
namespace {

class Regression final : public RegressionKernels {
 public:
  void logarithm(Matrix y, Matrix x) const override {
    for (std::size_t i = 0; i < x.size(); ++i) numbers(y)[i] = scalar::logarithm(numbers(x)[i]);
  }

  void logarithm_backward(Destination d_x, Matrix d_y, Matrix x) const override {
    const scalar::Sink slopes{numbers(d_x), d_x.add};
    for (std::size_t i = 0; i < x.size(); ++i)
      slopes.put(i, scalar::logarithm_backward(numbers(d_y)[i], numbers(x)[i]));
  }

  void quantile_loss(Matrix loss, Destination d_x, Matrix x, std::span<const float> targets,
                     std::span<const float> levels, float scale) const override {
    const scalar::Sink slopes{numbers(d_x), d_x.add};
    double sum = 0;
    for (std::size_t i = 0; i < x.size(); ++i) {
      const float excess = numbers(x)[i] - targets[i / x.cols];
      const float slope = scalar::pinball_slope(excess, levels[i % x.cols]);
      sum += slope * excess;
      slopes.put(i, scale * slope);
    }
    *numbers(loss) = static_cast<float>(scale * sum);
  }
};

}  // namespace

void add_regression(Backend& backend) { backend.regression = std::make_unique<Regression>(); }

}  // namespace onward::cpu
