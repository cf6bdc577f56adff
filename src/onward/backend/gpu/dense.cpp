#include "onward/backend/gpu/gpu.h"
#include "onward/backend/gpu/products.h"

namespace onward::gpu {
namespace {

Matrix padding_of(Matrix x, std::size_t height) {
  return matrix_at(row_at(x, x.rows), height - x.rows, x.cols);
}

// tf32 is as fast as bf16 at these sizes, and needs no converted copies.
Product::Inputs inputs_for(Precision precision) {
  return precision == Precision::kBf16 ? Product::kTf32 : Product::kFp32;
}

Product::Mode mode_of(Destination y) { return y.add ? Product::kAdd : Product::kOverwrite; }

class Dense final : public DenseKernels {
 public:
  explicit Dense(Precision precision) : precision_(precision) {}

  // The bias goes first, since it need not wait for x.
  void multiply(Destination y, Matrix x, Matrix w, Matrix bias) const override {
    const Queue::Turn queue;
    if (bias) map(*queue, Map::kAdd, y, {}, bias);
    gpu::multiply(*queue, {y, y.add || bias}, x, w, Product::kPlain, precision_);
  }

  void multiply_transposed(Destination y, Matrix x, Matrix w) const override {
    gpu::multiply(*Queue::Turn(), y, x, w, Product::kTransposed, precision_);
  }

  void sum_outer_products(Destination y, Matrix a, Matrix b) const override {
    gpu::sum_outer_products(*Queue::Turn(), y, a, b, precision_);
  }

  // One thread sums a piece and one the shares, so it is quickest if both have as many terms.
  void sum_rows(Destination y, Matrix x) const override {
    const Queue::Turn queue;
    const Count piece_rows = std::sqrt(x.rows) + 1;
    const Grid grid(std::max<std::size_t>(pieces_of(x.rows, piece_rows), 1), x.cols);
    const Shares shares{queue->scratch<float>(grid.rows * x.cols), queue->counters(grid.places_in_row())};
    queue->add(SumRows{grid, static_cast<Count>(x.rows), piece_rows, queue->out(y), shares, queue->in(x)});
  }

 private:
  Precision precision_;
};

}  // namespace

void multiply(Queue& queue, Destination y, Matrix x, Matrix w, Product::Order order, Precision precision) {
  const std::size_t height = std::min(Address::room(y), Address::room(x));
  queue.out(padding_of(y, height));
  queue.add(Product{queue.out(y).numbers,
                    y.cols,
                    mode_of(y),
                    {queue.in(x).numbers, x.cols},
                    {queue.in(w).numbers, w.cols, order},
                    height,
                    y.cols,
                    x.cols,
                    inputs_for(precision)});
}

void sum_outer_products(Queue& queue, Destination y, Matrix a, Matrix b, Precision precision) {
  if (a.rows == 0) return map(queue, Map::kAdd, y, {});
  // The padding must be zero. Several products may clear the same at once, so each counts that as reading it,
  // and waits for its own by a token.
  const std::size_t height = std::min(Address::room(a), Address::room(b));
  const Matrix paddings[] = {padding_of(a, height), padding_of(b, height)};
  const auto* tokens = queue.scratch<std::byte>(2);
  for (const int i : {0, 1}) {
    queue.touch(tokens + i, 1, true);
    queue.add(Map{grid_of(paddings[i]), Map::kAdd, {numbers(paddings[i]), queue.in(paddings[i]).stride}});
  }
  queue.touch(tokens, 2, false);
  for (const Matrix& padding : paddings) queue.in(padding);
  queue.add(Product{queue.out(y).numbers,
                    y.cols,
                    mode_of(y),
                    {queue.in(a).numbers, a.cols, Product::kTransposed},
                    {queue.in(b).numbers, b.cols},
                    y.rows,
                    y.cols,
                    height,
                    inputs_for(precision)});
}

void add_dense(Backend& backend) { backend.dense = std::make_unique<Dense>(backend.precision); }

}  // namespace onward::gpu
