#include "onward/backend/self_check.h"

#include <cmath>

#include "onward/base/error.h"
#include "onward/base/random.h"

namespace onward {
namespace {

struct Outcome {
  const char* name;
  std::vector<float> values;
};

// A look-up, an LSTM, a layer and a softmax over the table, then their gradients and an update.
std::vector<Outcome> trial_step(const Backend& backend) {
  constexpr std::size_t kItems = 40, kWidth = 24;
  const Jagged<Index> sequences{{3, 9, 27, 1}, {39}, {0, 14, 8}};
  const std::size_t steps = sequences.values.size();
  Arena arena = backend.arena();
  Random random{1};
  const auto drawn = [&](std::size_t rows, std::size_t cols, double least = -0.5) {
    std::vector<float> values(rows * cols);
    for (float& x : values) x = static_cast<float>(random.uniform(least, 0.5));
    const Matrix matrix = arena.matrix(rows, cols);
    backend.transfers->upload(matrix, values);
    return matrix;
  };
  const auto room_like = [&](Matrix x) { return arena.matrix(x.rows, x.cols); };

  const Matrix table = drawn(kItems, kWidth), layer = drawn(kWidth, kWidth), bias = drawn(1, kWidth);
  const LstmInputs<Matrix> inputs{arena.matrix(steps, kWidth), drawn(sequences.size(), 4 * kWidth),
                                  drawn(2 * kWidth, 4 * kWidth)};
  const Matrix states = room_like(inputs.x), queries = room_like(inputs.x), totals = arena.matrix(steps, 1);
  backend.sparse->gather(inputs.x, sequences.values, {}, table);
  const LstmMemory memory = backend.recurrent->lstm(states, sequences, inputs, {}, arena);
  backend.dense->multiply(queries, states, layer, bias);
  const SoftmaxSums sums = backend.catalogue->log_sum_exp(totals, {queries, table, {}, {}}, arena);

  const Matrix d_queries = room_like(queries), d_states = room_like(states), d_layer = room_like(layer);
  const LstmInputs<Destination> d_inputs{room_like(inputs.x), room_like(inputs.context),
                                         room_like(inputs.weight)};
  backend.catalogue->log_sum_exp_backward(d_queries, drawn(steps, 1), queries, sums);
  backend.dense->sum_outer_products(d_layer, states, d_queries);
  backend.dense->multiply_transposed(d_states, d_queries, layer);
  backend.recurrent->lstm_backward(d_inputs, d_states, sequences, inputs, memory);
  backend.updates->adam({table, drawn(kItems, kWidth), drawn(kItems, kWidth, 0.1)},
                        {.factored = sums.d_keys, .rows = sequences.values, .row_values = d_inputs.x},
                        {.rate = 1, .epsilon = 0.01f, .beta1 = 0, .beta2 = 0.9f, .l2 = 0});

  const auto read = [&](Matrix x) { return std::vector(std::from_range, backend.transfers->download(x)); };
  return {{"an LSTM", read(states)},
          {"a layer", read(queries)},
          {"a softmax", read(totals)},
          {"a layer's gradient", read(d_layer)},
          {"an LSTM's gradient", read(d_inputs.weight)},
          {"an update", read(table)}};
}

}  // namespace

void check_against(const Backend& backend, const Backend& reference) {
  const double tolerance = backend.precision == Precision::kBf16 ? 2e-2 : 1e-4;
  const std::vector<Outcome> found = trial_step(backend), expected = trial_step(reference);
  for (std::size_t i = 0; i < found.size(); ++i) {
    double error = 0, size = 0;
    for (std::size_t j = 0; j < found[i].values.size(); ++j) {
      error = std::hypot(error, found[i].values[j] - expected[i].values[j]);
      size = std::hypot(size, expected[i].values[j]);
    }
    if (error <= tolerance * size) continue;
    throw InputError(
        "{} fails its self-check: {} differs from the CPU's by {:.2g}%. Check the GPU and its driver, or "
        "choose the device cpu",
        backend.name, found[i].name, 100 * error / size);
  }
}

}  // namespace onward
