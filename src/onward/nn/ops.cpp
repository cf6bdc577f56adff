#include "onward/nn/ops.h"

#include "onward/nn/shape.h"

namespace onward {
namespace {

const Backend& backend(Var x) { return x.tape().backend(); }

Var result_like(Var x) { return x.tape().result(x.rows(), x.cols()); }

}  // namespace

Var linear(std::initializer_list<Var> inputs, Linear layer) {
  Tape& tape = inputs.begin()->tape();
  const DenseKernels* dense = tape.backend().dense.get();
  const Var weight = tape.use(layer.weight), bias = tape.use(layer.bias);
  const Var y = tape.result(inputs.begin()->rows(), weight.cols());
  std::size_t width = 0;
  for (const Var x : inputs) width += x.cols();
  expect_shape("linear", weight, width, y.cols());

  // Each input meets its own rows of the weight, so the inputs are never copied together.
  std::size_t first = 0;
  for (const Var x : inputs) {
    expect_shape("linear", x, y.rows(), x.cols());
    dense->multiply({y.value(), first > 0}, x.value(), weight.value().slice(first, x.cols()),
                    first == 0 ? bias.value() : Matrix{});
    first += x.cols();
  }
  if (!tape.training()) return y;
  tape.on_backward(y, [=, inputs = std::vector(inputs)](Matrix d_y) {
    if (bias) dense->sum_rows(bias.gradient_term(), d_y);
    const Destination d_weight = weight.gradient_term();
    std::size_t row = 0;
    for (const Var x : inputs) {
      dense->sum_outer_products({d_weight.slice(row, x.cols()), d_weight.add}, x.value(), d_y);
      if (!x.is_constant())
        dense->multiply_transposed(x.gradient_term(), d_y, weight.value().slice(row, x.cols()));
      row += x.cols();
    }
  });
  return y;
}

Var add(Var a, Var b) {
  expect_shape("add", b, b.rows() == 1 ? 1 : a.rows(), a.cols());
  const Var y = result_like(a);
  backend(y).elements->add(y.value(), a.value(), b.value());
  y.tape().on_backward(y, [=](Matrix d_y) {
    for (const Var x : {a, b}) {
      if (x.rows() == y.rows()) {
        backend(y).elements->add(x.gradient_term(), d_y, {});
      } else {
        backend(y).dense->sum_rows(x.gradient_term(), d_y);
      }
    }
  });
  return y;
}

Var sigmoid(Var x) {
  const Var y = result_like(x);
  backend(y).elements->sigmoid(y.value(), x.value());
  y.tape().on_backward(
      y, [=](Matrix d_y) { backend(y).elements->sigmoid_backward(x.gradient_term(), d_y, y.value()); });
  return y;
}

Var relu(Var x) {
  const Var y = result_like(x);
  backend(y).elements->relu(y.value(), x.value());
  y.tape().on_backward(
      y, [=](Matrix d_y) { backend(y).elements->relu_backward(x.gradient_term(), d_y, y.value()); });
  return y;
}

Var dropout(Var x, float rate, std::span<const Index> row_names) {
  if (rate == 0 || !x.tape().training()) return x;
  const DropoutMask mask{rate, static_cast<std::uint32_t>(x.tape().random_bits()), row_names};
  const Var y = result_like(x);
  backend(y).elements->dropout(y.value(), x.value(), mask);
  y.tape().on_backward(y, [=](Matrix d_y) { backend(y).elements->dropout(x.gradient_term(), d_y, mask); });
  return y;
}

Var normalise(Var x, float length) {
  const Var y = result_like(x);
  backend(y).elements->normalise(y.value(), x.value(), length);
  y.tape().on_backward(y, [=](Matrix d_y) {
    backend(y).elements->normalise_backward(x.gradient_term(), d_y, x.value(), length);
  });
  return y;
}

Var gather(Var x, Pattern pattern, Var weights) {
  if (weights) expect_shape("gather", weights, pattern.entries(), 1);
  const SparseKernels* sparse = backend(x).sparse.get();
  const Var y = x.tape().result(pattern.rows(), x.cols());
  sparse->gather(y.value(), pattern, weights.value(), x.value());
  y.tape().on_backward(y, [=](Matrix d_y) {
    sparse->scatter(x.gradient_term(), pattern, weights.value(), d_y);
    if (!weights.is_constant()) sparse->dots(weights.gradient_term(), pattern, d_y, x.value());
  });
  return y;
}

Var gather_sum(std::initializer_list<Picks> terms) {
  const Picks& first = *terms.begin();
  const Var y = gather(first.x, first.pattern);
  for (const Picks& term : std::span(terms).subspan(1)) {
    if (!term.x) continue;
    expect_shape("gather_sum", y, term.pattern.rows(), term.x.cols());
    backend(y).sparse->gather({y.value(), true}, term.pattern, {}, term.x.value());
    y.tape().on_backward(
        y, [=](Matrix d_y) { backend(y).sparse->scatter(term.x.gradient_term(), term.pattern, {}, d_y); });
  }
  return y;
}

Var dots(Var a, Var b, Pattern pattern) {
  expect_shape("dots", a, pattern.rows(), b.cols());
  const SparseKernels* sparse = backend(a).sparse.get();
  const Var y = a.tape().result(pattern.entries(), 1);
  sparse->dots(y.value(), pattern, a.value(), b.value());
  y.tape().on_backward(y, [=](Matrix d_y) {
    sparse->gather(a.gradient_term(), pattern, d_y, b.value());
    sparse->scatter(b.gradient_term(), pattern, d_y, a.value());
  });
  return y;
}

Var softmax(Var x, Pattern pattern) {
  expect_shape("softmax", x, pattern.entries(), 1);
  const Var y = result_like(x);
  backend(y).choices->softmax(y.value(), pattern, x.value());
  y.tape().on_backward(y, [=](Matrix d_y) {
    backend(y).choices->softmax_backward(x.gradient_term(), pattern, d_y, y.value());
  });
  return y;
}

Var gru_cell(Var input_gates, Var state_gates, Var state) {
  for (const Var gates : {input_gates, state_gates})
    expect_shape("gru_cell", gates, state.rows(), 3 * state.cols());
  const GruInputs<Matrix> inputs{input_gates.value(), state_gates.value(), state.value()};
  const Var y = result_like(state);
  backend(y).cells->gru(y.value(), inputs);
  y.tape().on_backward(y, [=](Matrix d_y) {
    backend(y).cells->gru_backward(
        {input_gates.gradient_term(), state_gates.gradient_term(), state.gradient_term()}, d_y, inputs);
  });
  return y;
}

Var lstm(Var x, Pattern sequences, Var context, Var weight, Matrix state) {
  const Var y = x.tape().result(x.rows(), weight.cols() / 4);
  expect_shape("lstm", x, sequences.entries(), weight.rows() - y.cols());
  expect_shape("lstm", context, sequences.rows(), 4 * y.cols());
  const LstmInputs<Matrix> inputs{x.value(), context.value(), weight.value()};
  const LstmMemory memory = backend(y).recurrent->lstm(y.value(), sequences, inputs, state, y.tape().arena());
  y.tape().on_backward(y, [=](Matrix d_y) {
    backend(y).recurrent->lstm_backward({x.gradient_term(), context.gradient_term(), weight.gradient_term()},
                                        d_y, sequences, inputs, memory);
  });
  return y;
}

Var log_sum_exp(Var queries, Var keys, Var key_bias, Pattern excluded) {
  expect_shape("log_sum_exp", keys, keys.rows(), queries.cols());
  if (key_bias) expect_shape("log_sum_exp", key_bias, keys.rows(), 1);
  Tape& tape = queries.tape();
  const Var y = tape.result(queries.rows(), 1);
  const SoftmaxSums sums = backend(y).catalogue->log_sum_exp(
      y.value(), {queries.value(), keys.value(), key_bias.value(), excluded}, tape.arena());
  tape.on_backward(y, [=](Matrix d_y) {
    backend(y).catalogue->log_sum_exp_backward(queries.gradient_term(), d_y, queries.value(), sums);
    keys.add_gradient(sums.d_keys);
  });
  return y;
}

Var cross_entropy(Var logits, Pattern pattern, std::span<const Index> chosen, float scale, Var rest) {
  expect_shape("cross_entropy", logits, pattern.entries(), 1);
  if (rest) expect_shape("cross_entropy", rest, pattern.rows(), 1);
  const Var loss = logits.tape().result(1, 1);
  backend(loss).choices->cross_entropy(loss.value(), logits.gradient_term(), rest.gradient_term(),
                                       {pattern, logits.value(), rest.value()}, chosen, scale);
  return loss;
}

}  // namespace onward
