#pragma once

#include <initializer_list>

#include "onward/nn/tape.h"

// What models are written in. Each op runs its kernels and records its gradient, whatever the device.
namespace onward {

// The inputs side by side, through the layer.
Var linear(std::initializer_list<Var> inputs, Linear layer);
inline Var linear(Var x, Linear layer) { return linear({x}, layer); }

// b is as large as a, or one row that is added to each.
Var add(Var a, Var b);
Var sigmoid(Var x);
Var relu(Var x);
// Does nothing outside training. What a row loses follows from its name, or with no names from its number.
Var dropout(Var x, float rate, std::span<const Index> row_names = {});
// Scales each row to the given length.
Var normalise(Var x, float length = 1);

// For each row of the pattern, the sum of the rows of x that it lists, times `weights` (one for each entry).
// With no weights it is their mean, or zero if there are none; a list of rows thus just picks them.
Var gather(Var x, Pattern pattern, Var weights = {});
struct Picks {
  Var x;
  Pattern pattern;
};
// The sum of several gathers, with no matrix for each. Terms whose x is none are left out; the first must
// have one.
Var gather_sum(std::initializer_list<Picks> terms);
// For each entry of the pattern, a[its row] · b[its column].
Var dots(Var a, Var b, Pattern pattern);
// Over the entries of each row of the pattern. x has one number for each entry.
Var softmax(Var x, Pattern pattern);

// The next state of a GRU. Both sets of gates hold reset, update and candidate side by side.
Var gru_cell(Var input_gates, Var state_gates, Var state);

// The outputs of an LSTM along sequences, whose entries are the rows of x. Its gates (input, forget,
// candidate and output) are [x ; h] × weight + the sequence's row of `context`. Outside training, sequences
// may carry on from a `state` with a row [h ; c] for each, which is then brought up to date.
Var lstm(Var x, Pattern sequences, Var context, Var weight, Matrix state = {});

// For each query, log Σ exp(query · key + the key's bias) over all keys but those excluded for it.
// The bias is a constant column, or none.
Var log_sum_exp(Var queries, Var keys, Var key_bias, Pattern excluded);

// A loss: scale × Σ −log p(chosen). Each row of the pattern is a softmax over its entries' logits, and over
// its row of `rest` if given, which stands for all other choices. `chosen` counts from the start of each row.
// A tape with several losses learns from their sum.
Var cross_entropy(Var logits, Pattern pattern, std::span<const Index> chosen, float scale, Var rest = {});

}  // namespace onward
