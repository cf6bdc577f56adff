// Softmaxes over a handful of entries a row, too few to fill a vector.
#include <cmath>
#include <limits>
#include <numeric>

#include "onward/backend/cpu/cpu.h"
#include "onward/base/parallel.h"

namespace onward::cpu {
namespace {

constexpr std::size_t kRowGrain = 128;
constexpr float kNoRest = -std::numeric_limits<float>::infinity();

void put(Destination y, std::size_t i, float value) { y.data[i] = y.add ? y.data[i] + value : value; }

float log_sum_exp(Pattern pattern, std::size_t row, Matrix logits, float rest) {
  float largest = rest;
  for (std::size_t i = pattern.begin(row); i < pattern.end(row); ++i)
    largest = std::max(largest, logits.data[i]);
  float total = rest == kNoRest ? 0 : std::exp(rest - largest);
  for (std::size_t i = pattern.begin(row); i < pattern.end(row); ++i)
    total += std::exp(logits.data[i] - largest);
  return largest + std::log(total);
}

class ShortSoftmax final : public ChoiceKernels {
 public:
  void softmax(Matrix y, Pattern pattern, Matrix x) const override {
    parallel_for(pattern.rows(), kRowGrain, [&](Part part) {
      for (std::size_t row = part.begin; row < part.end; ++row) {
        const float log_total = log_sum_exp(pattern, row, x, kNoRest);
        for (std::size_t i = pattern.begin(row); i < pattern.end(row); ++i)
          y.data[i] = std::exp(x.data[i] - log_total);
      }
    });
  }

  void softmax_backward(Destination d_x, Pattern pattern, Matrix d_y, Matrix y) const override {
    parallel_for(pattern.rows(), kRowGrain, [&](Part part) {
      for (std::size_t row = part.begin; row < part.end; ++row) {
        const std::size_t begin = pattern.begin(row), end = pattern.end(row);
        const float mean = std::inner_product(y.data + begin, y.data + end, d_y.data + begin, 0.0f);
        for (std::size_t i = begin; i < end; ++i) put(d_x, i, y.data[i] * (d_y.data[i] - mean));
      }
    });
  }

  void cross_entropy(Matrix loss, Destination d_logits, Destination d_rest, Choices choices,
                     std::span<const Index> chosen, float scale) const override {
    const Pattern pattern = choices.pattern;
    const float* logits = choices.logits.data;
    std::vector<double> shares(part_count(pattern.rows(), kRowGrain));
    parallel_for(pattern.rows(), kRowGrain, [&](Part part) {
      double share = 0;
      for (std::size_t row = part.begin; row < part.end; ++row) {
        const float rest = choices.rest ? choices.rest.data[row] : kNoRest;
        const float log_total = log_sum_exp(pattern, row, choices.logits, rest);
        const std::size_t answer = pattern.begin(row) + chosen[row];
        share += log_total - logits[answer];
        for (std::size_t i = pattern.begin(row); i < pattern.end(row); ++i) {
          put(d_logits, i, scale * (std::exp(logits[i] - log_total) - (i == answer ? 1.0f : 0.0f)));
        }
        if (d_rest) put(d_rest, row, scale * std::exp(rest - log_total));
      }
      shares[part.index] = share;
    });
    *loss.data = static_cast<float>(scale * std::accumulate(shares.begin(), shares.end(), 0.0));
  }
};

}  // namespace

void add_choices(Backend& backend) { backend.choices = std::make_unique<ShortSoftmax>(); }

}  // namespace onward::cpu
