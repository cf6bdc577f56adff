#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>

#ifdef __CUDACC__
#define ONWARD_PORTABLE __host__ __device__ __forceinline__
#else
#define ONWARD_PORTABLE inline
#endif

// Maths on a handful of numbers, too few to fill a vector. A CPU's loop and a GPU's thread run the same code.
namespace onward::scalar {

inline constexpr float kNever = -INFINITY;  // The logit of what cannot be chosen.
// Keeps a square length or a sum that has underflowed fit to divide by.
inline constexpr float kLeastSquare = 1e-24f, kLeastAmount = 1e-12f;
// A softmax's weights are exp(logit - shift). Any shift within this distance of the largest logit is as exact
// as the usual one, that logit itself, and the shift 0 needs no pass to find it.
inline constexpr float kSafeLogit = 50;

// The numbers of a Destination.
struct Sink {
  float* numbers;
  bool add;

  ONWARD_PORTABLE void put(std::size_t i, float value) const {
    numbers[i] = add ? numbers[i] + value : value;
  }
};

// The entries of one row of a pattern.
struct Entries {
  std::size_t begin, end;
};

ONWARD_PORTABLE float log_sum_exp(Entries row, const float* logits, float rest) {
  float largest = rest;
  for (std::size_t i = row.begin; i < row.end; ++i) largest = logits[i] > largest ? logits[i] : largest;
  float total = rest == kNever ? 0 : std::exp(rest - largest);
  for (std::size_t i = row.begin; i < row.end; ++i) total += std::exp(logits[i] - largest);
  return largest + std::log(total);
}

ONWARD_PORTABLE void softmax(float* y, Entries row, const float* x) {
  const float log_total = log_sum_exp(row, x, kNever);
  for (std::size_t i = row.begin; i < row.end; ++i) y[i] = std::exp(x[i] - log_total);
}

ONWARD_PORTABLE void softmax_backward(Sink d_x, Entries row, const float* d_y, const float* y) {
  float mean = 0;
  for (std::size_t i = row.begin; i < row.end; ++i) mean += y[i] * d_y[i];
  for (std::size_t i = row.begin; i < row.end; ++i) d_x.put(i, y[i] * (d_y[i] - mean));
}

struct CrossEntropy {
  Sink d_logits, d_rest;
  const float *logits, *rest;  // With no rest, that and its gradient are null.
  float scale;

  // Puts a row's gradients, and returns its loss before scaling.
  ONWARD_PORTABLE float operator()(std::size_t row, Entries entries, std::size_t chosen) const {
    const float other = rest != nullptr ? rest[row] : kNever, log_total = log_sum_exp(entries, logits, other);
    const std::size_t answer = entries.begin + chosen;
    for (std::size_t i = entries.begin; i < entries.end; ++i)
      d_logits.put(i, scale * (std::exp(logits[i] - log_total) - (i == answer ? 1.0f : 0.0f)));
    if (rest != nullptr) d_rest.put(row, scale * std::exp(other - log_total));
    return log_total - logits[answer];
  }
};

ONWARD_PORTABLE float logarithm(float x) { return std::log(x + kLeastAmount); }
ONWARD_PORTABLE float logarithm_backward(float d_y, float x) { return d_y / (x + kLeastAmount); }

// The pinball loss is the excess times this.
ONWARD_PORTABLE float pinball_slope(float excess, float level) { return (excess > 0 ? 1.0f : 0.0f) - level; }

// What brings the norm of all gradients down to `largest`.
ONWARD_PORTABLE float clipping_scale(const float* square_norms, std::size_t count, float largest) {
  float square = 0;
  for (std::size_t i = 0; i < count; ++i) square += square_norms[i];
  return square > largest * largest ? largest / std::sqrt(square) : 1;
}

// Dropout takes a number whose bits, read as signed, are below the threshold.
struct DropoutRule {
  std::uint32_t key;
  std::int32_t threshold;
  float scale;

  static DropoutRule of(float rate, std::uint32_t key) {
    return {key, static_cast<std::int32_t>((rate - 0.5) * 0x1p32), 1 / (1 - rate)};
  }
};

}  // namespace onward::scalar
