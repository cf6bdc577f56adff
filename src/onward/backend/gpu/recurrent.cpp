// The LSTM. Only the product with h is part of the recurrence. All others take every step at once.
#include "onward/backend/gpu/gpu.h"
#include "onward/backend/gpu/products.h"

namespace onward::gpu {
namespace {

// An LstmMemory as matrices. Its inputs are the h that each step started from.
struct Kept {
  Matrix before, gates, cells;

  explicit Kept(LstmMemory memory)
      : before(like(memory.cells, memory.inputs, 1)),
        gates(like(memory.cells, memory.gates, kGates)),
        cells(memory.cells) {}

  static Matrix like(Matrix cells, std::byte* start, std::size_t widths) {
    return Address::matrix(start, cells.rows, widths * cells.cols, Address::room(cells));
  }
};

Matrix weights_of_x(LstmInputs<Matrix> x) { return x.weight.slice(0, x.x.cols); }
Matrix weights_of_h(LstmInputs<Matrix> x) { return x.weight.slice(x.x.cols, x.weight.rows - x.x.cols); }

class Recurrent final : public RecurrentKernels {
 public:
  explicit Recurrent(Precision precision) : precision_(precision) {}

  LstmMemory lstm(Matrix y, Pattern sequences, LstmInputs<Matrix> x, Matrix state,
                  Arena& arena) const override {
    const Queue::Turn queue;
    const std::size_t bytes = padded_rows(y.rows) * y.cols * sizeof(float);
    const LstmMemory memory{arena.bytes(bytes), arena.bytes(kGates * bytes), arena.matrix(y.rows, y.cols)};
    const Kept kept(memory);
    multiply(*queue, kept.gates, x.x, weights_of_x(x), Product::kPlain, precision_);
    const Recurrence recurrence = prepare(*queue, sequences, weights_of_h(x), false);
    queue->add_recurrence(LstmForward{recurrence, queue->out(y).numbers, queue->out(kept.gates).numbers,
                                      queue->out(kept.cells).numbers, queue->out(kept.before).numbers,
                                      queue->out(state).numbers, queue->in(x.context).numbers});
    return memory;
  }

  void lstm_backward(LstmInputs<Destination> d_x, Matrix d_y, Pattern sequences, LstmInputs<Matrix> x,
                     LstmMemory memory) const override {
    const Queue::Turn queue;
    const Kept kept(memory);
    const Recurrence recurrence = prepare(*queue, sequences, weights_of_h(x), true);
    queue->add_recurrence(LstmBackward{recurrence, queue->out(d_x.context)[0], queue->out(kept.gates).numbers,
                                       queue->in(kept.cells).numbers, queue->in(d_y).numbers});
    const LstmInputs<Matrix> slopes{d_x.x, d_x.context, d_x.weight};
    multiply(*queue, d_x.x, kept.gates, weights_of_x(x), Product::kTransposed, precision_);
    sum_outer_products(*queue, {weights_of_x(slopes), d_x.weight.add}, x.x, kept.gates, precision_);
    sum_outer_products(*queue, {weights_of_h(slopes), d_x.weight.add}, kept.before, kept.gates, precision_);
  }

 private:
  // For the next call.
  Recurrence prepare(Queue& queue, Pattern sequences, Matrix weights, bool backward) const {
    const bool bf16 = precision_ == Precision::kBf16;
    Recurrence recurrence{
        static_cast<Count>(weights.rows), static_cast<Count>(sequences.rows()), {}, {}, {}, {}};
    const std::size_t tiles = kGates * recurrence.slices() * recurrence.slices();
    recurrence.weights = {queue.scratch<float>(tiles * kTile), bf16};
    recurrence.passed = {queue.scratch<float>(2 * recurrence.groups() * recurrence.weights_of_slice()), bf16};
    queue.touch(recurrence.weights.numbers, 1, true);
    queue.add(ToTiles{{tiles, kTile}, recurrence.weights, queue.in(weights), recurrence.width, backward});

    const auto sorted = queue.reserve<Sequence>(sequences.rows());
    for (Count i = 0; i < sequences.rows(); ++i)
      sorted.values[i] = {i, static_cast<Count>(sequences.begin(i)), static_cast<Count>(sequences[i].size())};
    std::ranges::sort(sorted.values, std::greater(), &Sequence::length);
    recurrence.sequences = {sorted.offset};
    recurrence.arrivals = queue.counters(recurrence.groups());
    queue.touch(recurrence.weights.numbers, 1, false);
    return recurrence;
  }

  Precision precision_;
};

}  // namespace

void add_recurrent(Backend& backend) { backend.recurrent = std::make_unique<Recurrent>(backend.precision); }

}  // namespace onward::gpu
