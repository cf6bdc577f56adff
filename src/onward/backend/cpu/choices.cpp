// Softmaxes over a handful of entries a row.
#include <numeric>

#include "onward/backend/address.h"
#include "onward/backend/cpu/cpu.h"
#include "onward/backend/scalar_maths.h"
#include "onward/base/parallel.h"

namespace onward::cpu {
namespace {

constexpr std::size_t kRowGrain = 128;

scalar::Entries entries_of(Pattern pattern, std::size_t row) {
  return {pattern.begin(row), pattern.end(row)};
}

class ShortSoftmax final : public ChoiceKernels {
 public:
  void softmax(Matrix y, Pattern pattern, Matrix x) const override {
    parallel_for(pattern.rows(), kRowGrain, [&](Part part) {
      for (std::size_t row = part.begin; row < part.end; ++row)
        scalar::softmax(numbers(y), entries_of(pattern, row), numbers(x));
    });
  }

  void softmax_backward(Destination d_x, Pattern pattern, Matrix d_y, Matrix y) const override {
    parallel_for(pattern.rows(), kRowGrain, [&](Part part) {
      for (std::size_t row = part.begin; row < part.end; ++row)
        scalar::softmax_backward({numbers(d_x), d_x.add}, entries_of(pattern, row), numbers(d_y), numbers(y));
    });
  }

  void cross_entropy(Matrix loss, Destination d_logits, Destination d_rest, Choices choices,
                     std::span<const Index> chosen, float scale) const override {
    const scalar::CrossEntropy loss_of{{numbers(d_logits), d_logits.add},
                                       {numbers(d_rest), d_rest.add},
                                       numbers(choices.logits),
                                       numbers(choices.rest),
                                       scale};
    std::vector<double> shares(part_count(choices.pattern.rows(), kRowGrain));
    parallel_for(choices.pattern.rows(), kRowGrain, [&](Part part) {
      double share = 0;
      for (std::size_t row = part.begin; row < part.end; ++row)
        share += loss_of(row, entries_of(choices.pattern, row), chosen[row]);
      shares[part.index] = share;
    });
    *numbers(loss) = static_cast<float>(scale * std::accumulate(shares.begin(), shares.end(), 0.0));
  }
};

}  // namespace

void add_choices(Backend& backend) { backend.choices = std::make_unique<ShortSoftmax>(); }

}  // namespace onward::cpu
