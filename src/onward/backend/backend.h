#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "onward/backend/matrix.h"
#include "onward/backend/memory.h"
#include "onward/backend/steps.h"

// Every kernel that a device must supply, in groups. Any number of threads may share a Backend. The ops above
// check shapes; `d_x` is the gradient of the loss by `x`.
//
// A kernel may only have been queued when it returns, but results are as if all ran in the order of their
// calls. Patterns and spans are the host's, and a kernel is done with them when it returns.
namespace onward {

struct Kernels {
  virtual ~Kernels() = default;
};

struct TransferKernels : Kernels {
  virtual void upload(Matrix y, std::span<const float> values) const = 0;
  // Waits for all that is queued.
  virtual HostMatrix download(Matrix x) const = 0;
  // Has the device start on what is queued, as the end of a step does.
  virtual void submit() const = 0;
};

struct DenseKernels : Kernels {
  // y = x w + bias, where the bias is one row or none.
  virtual void multiply(Destination y, Matrix x, Matrix w, Matrix bias) const = 0;
  // y = x wᵀ
  virtual void multiply_transposed(Destination y, Matrix x, Matrix w) const = 0;
  // y = aᵀ b
  virtual void sum_outer_products(Destination y, Matrix a, Matrix b) const = 0;
  // y = the sum of the rows of x
  virtual void sum_rows(Destination y, Matrix x) const = 0;
};

// S is the sparse matrix with `weights` (one column) at the pattern's entries. With no weights, each of its
// rows takes a mean.
struct SparseKernels : Kernels {
  // y = S x
  virtual void gather(Destination y, Pattern pattern, Matrix weights, Matrix x) const = 0;
  // y = Sᵀ x
  virtual void scatter(Destination y, Pattern pattern, Matrix weights, Matrix x) const = 0;
  // y[entry] = a[its row] · b[its column]
  virtual void dots(Destination y, Pattern pattern, Matrix a, Matrix b) const = 0;
};

// Drops a share `rate` of the numbers. The same key drops the same places in rows of the same name.
struct DropoutMask {
  float rate;
  std::uint32_t key;
  std::span<const Index> row_names;  // Empty for the rows' numbers.
};

struct ElementKernels : Kernels {
  // y = a + b, where b is as large as a, one row, or none.
  virtual void add(Destination y, Matrix a, Matrix b) const = 0;
  virtual void sigmoid(Matrix y, Matrix x) const = 0;
  virtual void sigmoid_backward(Destination d_x, Matrix d_y, Matrix y) const = 0;
  virtual void relu(Matrix y, Matrix x) const = 0;
  virtual void relu_backward(Destination d_x, Matrix d_y, Matrix y) const = 0;
  // Zeroes what the mask drops, and scales up the rest.
  virtual void dropout(Destination y, Matrix x, DropoutMask mask) const = 0;
  // Scales each row to the given length.
  virtual void normalise(Matrix y, Matrix x, float length) const = 0;
  virtual void normalise_backward(Destination d_x, Matrix d_y, Matrix x, float length) const = 0;
  // y is one number.
  virtual void sum_of_squares(Matrix y, Matrix x) const = 0;
};

// The gates of a GRU hold reset, update and candidate side by side.
template <class M>
struct GruInputs {
  M input_gates, state_gates, state;
};

struct CellKernels : Kernels {
  virtual void gru(Matrix y, GruInputs<Matrix> x) const = 0;
  virtual void gru_backward(GruInputs<Destination> d_x, Matrix d_y, GruInputs<Matrix> x) const = 0;
};

// An LSTM's gates are [x ; h] × weight + its sequence's row of the context. They hold input, forget,
// candidate and output side by side.
template <class M>
struct LstmInputs {
  M x, context, weight;
};

// What an LSTM keeps for its gradients, in the back end's own layout.
struct LstmMemory {
  std::byte *inputs, *gates;
  Matrix cells;
};

// The rows of x and y are the entries of `sequences`, none of which is empty.
struct RecurrentKernels : Kernels {
  // Sequences start from zero, or from their row [h ; c] of `state`, which is left holding their last.
  virtual LstmMemory lstm(Matrix y, Pattern sequences, LstmInputs<Matrix> x, Matrix state,
                          Arena& arena) const = 0;
  // Of sequences that started from zero. Uses up the memory.
  virtual void lstm_backward(LstmInputs<Destination> d_x, Matrix d_y, Pattern sequences, LstmInputs<Matrix> x,
                             LstmMemory memory) const = 0;
};

// A softmax over the entries of each row of a pattern, and over that row's `rest` if there is one.
struct Choices {
  Pattern pattern;
  Matrix logits, rest;
};

struct ChoiceKernels : Kernels {
  virtual void softmax(Matrix y, Pattern pattern, Matrix x) const = 0;
  virtual void softmax_backward(Destination d_x, Pattern pattern, Matrix d_y, Matrix y) const = 0;
  // loss = scale × Σ −log p(chosen), where `chosen` counts from the start of each row. It is the end of the
  // tape, so the same pass gives its gradients.
  virtual void cross_entropy(Matrix loss, Destination d_logits, Destination d_rest, Choices choices,
                             std::span<const Index> chosen, float scale) const = 0;
};

struct RegressionKernels : Kernels {
  virtual void logarithm(Matrix y, Matrix x) const = 0;
  virtual void logarithm_backward(Destination d_x, Matrix d_y, Matrix x) const = 0;
  // loss = scale × Σ pinball(x − its row's target) at its column's level. The same pass gives its gradient.
  virtual void quantile_loss(Matrix loss, Destination d_x, Matrix x, std::span<const float> targets,
                             std::span<const float> levels, float scale) const = 0;
};

// Every query against every key: logit = query · key + the key's bias, less the keys excluded for the query.
struct QueriesAndKeys {
  Matrix queries, keys, key_bias;
  Pattern excluded;
};

// The gradient of a catalogue's keys as two factors, weightsᵀ × queries, in the back end's own layout.
// An update multiplies them out tile by tile, so the gradient of a whole table is never stored.
struct FactoredGradient {
  std::byte* weights = nullptr;
  std::byte* queries = nullptr;
  std::size_t query_count = 0;
};

// What log_sum_exp keeps for its gradients.
struct SoftmaxSums {
  Matrix totals, key_sums;  // For each query, Σ weight and Σ weight × key.
  FactoredGradient d_keys;
};

struct SoftmaxKernels : Kernels {
  // y[query] = log Σ exp(logit)
  virtual SoftmaxSums log_sum_exp(Matrix y, QueriesAndKeys catalogue, Arena& arena) const = 0;
  // Also completes sums.d_keys.
  virtual void log_sum_exp_backward(Destination d_queries, Matrix d_y, Matrix queries,
                                    SoftmaxSums sums) const = 0;
  virtual void expand(Destination d_keys, FactoredGradient factors) const = 0;
};

// A parameter's gradient: the sum of whichever parts are present.
struct Gradient {
  Matrix dense{};
  FactoredGradient factored{};
  std::span<const Index> rows{};  // Distinct.
  Matrix row_values{};

  bool only_rows() const { return !dense && factored.weights == nullptr; }
};

struct AdamState {
  Matrix value, mean, square;
};

// A gradient of only some rows moves only those rows.
struct UpdateKernels : Kernels {
  // `square_norms` is a column with the sum of squares of each gradient of this step.
  virtual void rms_prop(Matrix value, Matrix square, const Gradient& gradient, Matrix square_norms,
                        RmsPropStep step) const = 0;
  virtual void adam(AdamState state, const Gradient& gradient, AdamStep step) const = 0;
};

struct Scored {
  Index row;
  float score;

  // Best first. Ties go to the lower row, so that an order never depends on how it was found.
  bool operator<(const Scored& other) const {
    return score != other.score ? score > other.score : row < other.row;
  }
};

// Which rows a search may return.
struct RowFilter {
  Pattern excluded;                       // Ascending for each query, or with no rows at all.
  std::span<const std::uint8_t> allowed;  // A flag for each row, or empty for all.
};

struct RowIndex : Kernels {
  // For each query, exactly the k rows with the largest fp32 dot product, best first.
  virtual Jagged<Scored> top_k(Matrix queries, std::size_t k, RowFilter filter) const = 0;
};

struct SearchKernels : Kernels {
  // The table must outlive the index, unchanged. With `unit_rows`, each row counts as if of length 1.
  virtual std::unique_ptr<RowIndex> index(Matrix table, bool unit_rows) const = 0;
};

// Of the inputs of matrix products. All else is fp32. For bf16, a back end may take a format between the two.
enum class Precision { kFp32, kBf16 };

struct Backend {
  std::string name;  // For people, such as "cpu AVX2 fp32".
  Precision precision = Precision::kFp32;
  Allocator allocate = nullptr;
  Placement placement = Placement::kPacked;
  std::size_t batch_factor = 1;  // It does best with so many times the queries at once that a CPU core takes.
  std::unique_ptr<TransferKernels> transfers;
  std::unique_ptr<DenseKernels> dense;
  std::unique_ptr<SparseKernels> sparse;
  std::unique_ptr<ElementKernels> elements;
  std::unique_ptr<CellKernels> cells;
  std::unique_ptr<RecurrentKernels> recurrent;
  std::unique_ptr<ChoiceKernels> choices;
  std::unique_ptr<RegressionKernels> regression;
  std::unique_ptr<SoftmaxKernels> catalogue;
  std::unique_ptr<UpdateKernels> updates;
  std::unique_ptr<SearchKernels> search;

  Arena arena() const { return Arena(allocate, placement); }
  // Of zeros.
  OwnedMatrix matrix(std::size_t rows, std::size_t cols) const;
  // These wait for the device, so they do not belong in a training step.
  void edit(Matrix x, const std::function<void(const HostMatrix&)>& change) const;
  double sum_of_squares(Matrix x) const;
};

}  // namespace onward
