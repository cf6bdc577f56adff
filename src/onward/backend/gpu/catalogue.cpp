// A softmax over many keys. A FactoredGradient holds its weights, queries × keys, and its scaled queries.
#include "onward/backend/gpu/gpu.h"
#include "onward/backend/gpu/products.h"

namespace onward::gpu {
namespace {

// The library's fastest products need rows of whole multiples of 16 bytes.
std::size_t padded_width(std::size_t count) { return pieces_of(count, 8) * 8; }

// A padded matrix in the precision of the products.
struct Padded {
  std::byte* start;
  std::size_t rows, cols;
  bool bf16;

  static Padded in(Arena& arena, std::size_t rows, std::size_t cols, Precision precision) {
    Padded padded{nullptr, rows, cols, precision == Precision::kBf16};
    padded.start = arena.bytes(padded.bytes());
    return padded;
  }

  std::size_t bytes() const { return rows * cols * (bf16 ? 2 : 4); }
  Operand written(Queue& queue) const {
    queue.touch(start, bytes(), true);
    return {start, bf16};
  }
  void fill(Queue& queue, Matrix x, Matrix times = {}, Matrix over = {}) const {
    queue.add(ToOperand{{rows, cols},
                        written(queue),
                        queue.in(x),
                        static_cast<Count>(x.rows),
                        queue.in(times).numbers,
                        queue.in(over).numbers});
  }
};

// Fills all of y, its padding too.
void multiply_padded(Queue& queue, Matrix y, Padded a, Product::Order a_order, Padded b,
                     Product::Order b_order) {
  const auto [rows, depth] =
      a_order == Product::kPlain ? std::pair(a.rows, a.cols) : std::pair(a.cols, a.rows);
  for (const Padded& factor : {a, b}) queue.touch(factor.start, factor.bytes(), false);
  queue.add(Product{queue.out(y.reshaped(rows, y.cols)).numbers,
                    y.cols,
                    Product::kOverwrite,
                    {a.start, a.cols, a_order},
                    {b.start, b.cols, b_order},
                    rows,
                    y.cols,
                    depth,
                    a.bf16 ? Product::kBf16 : Product::kFp32});
}

class WholeSoftmax final : public SoftmaxKernels {
 public:
  explicit WholeSoftmax(Precision precision) : precision_(precision) {}

  SoftmaxSums log_sum_exp(Matrix y, QueriesAndKeys catalogue, Arena& arena) const override {
    const Queue::Turn queue;
    const std::size_t count = y.rows, height = padded_rows(count), width = padded_width(catalogue.keys.cols);
    const Padded queries = Padded::in(arena, height, width, precision_);
    const Padded keys = Padded::in(queue->repeatable(), padded_width(catalogue.keys.rows), width, precision_);
    const Padded weights = Padded::in(arena, height, keys.rows, precision_);
    const Matrix logits = queue->repeatable().matrix(count, keys.rows);
    const SoftmaxSums sums{
        arena.matrix(count, 1), arena.matrix(count, width), {weights.start, queries.start, height}};

    queries.fill(*queue, catalogue.queries);
    keys.fill(*queue, catalogue.keys);
    multiply_padded(*queue, logits, queries, Product::kPlain, keys, Product::kTransposed);
    const std::size_t runs = pieces_of(keys.rows, Weigh::kRun);
    queue->add(height * runs,
               Weigh{static_cast<Count>(count), static_cast<Count>(catalogue.keys.rows),
                     static_cast<Count>(keys.rows), queue->out(y).numbers, queue->out(sums.totals).numbers,
                     queue->out(logits).numbers, weights.written(*queue),
                     queue->in(catalogue.key_bias).numbers, queue->stage(catalogue.excluded),
                     queue->scratch<Weigh::Share>(count * runs), queue->counters(count)});
    multiply_padded(*queue, sums.key_sums, weights, Product::kPlain, keys, Product::kPlain);
    return sums;
  }

  // The weights stay as they are; the division by their total goes into the much smaller other factor.
  void log_sum_exp_backward(Destination d_queries, Matrix d_y, Matrix queries,
                            SoftmaxSums sums) const override {
    const Queue::Turn queue;
    queue->add(ScaleRows{grid_of(d_queries), queue->out(d_queries), queue->in(sums.key_sums),
                         queue->in(d_y).numbers, queue->in(sums.totals).numbers});
    const Padded scaled{sums.d_keys.queries, sums.d_keys.query_count, sums.key_sums.cols,
                        precision_ == Precision::kBf16};
    scaled.fill(*queue, queries, d_y, sums.totals);
  }

  void expand(Destination d_keys, FactoredGradient factors) const override {
    const Queue::Turn queue;
    map(*queue, Map::kAdd, d_keys, expanded(*queue, factors, d_keys, precision_));
  }

 private:
  Precision precision_;
};

}  // namespace

Matrix expanded(Queue& queue, FactoredGradient factors, Matrix keys, Precision precision) {
  const bool bf16 = precision == Precision::kBf16;
  const Padded weights{factors.weights, factors.query_count, padded_width(keys.rows), bf16};
  const Padded queries{factors.queries, factors.query_count, padded_width(keys.cols), bf16};
  const Matrix sum = queue.repeatable().matrix(keys.rows, queries.cols);
  multiply_padded(queue, sum, weights, Product::kTransposed, queries, Product::kPlain);
  return sum;
}

void add_catalogue(Backend& backend) {
  backend.catalogue = std::make_unique<WholeSoftmax>(backend.precision);
}

}  // namespace onward::gpu
