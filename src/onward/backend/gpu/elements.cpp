// Kernels that treat each number or each row alone.
#include "onward/backend/gpu/gpu.h"
#include "onward/backend/gpu/queue.h"

namespace onward::gpu {
namespace {

class Elements final : public ElementKernels {
 public:
  void add(Destination y, Matrix a, Matrix b) const override { map(*Queue::Turn(), Map::kAdd, y, a, b); }
  void sigmoid(Matrix y, Matrix x) const override { map(*Queue::Turn(), Map::kSigmoid, y, x); }
  void sigmoid_backward(Destination d_x, Matrix d_y, Matrix y) const override {
    map(*Queue::Turn(), Map::kSigmoidBackward, d_x, d_y, y);
  }
  void relu(Matrix y, Matrix x) const override { map(*Queue::Turn(), Map::kRelu, y, x); }
  void relu_backward(Destination d_x, Matrix d_y, Matrix y) const override {
    map(*Queue::Turn(), Map::kReluBackward, d_x, d_y, y);
  }

  void dropout(Destination y, Matrix x, DropoutMask mask) const override {
    const Queue::Turn queue;
    queue->add(Dropout{grid_of(y), queue->out(y), queue->in(x), scalar::DropoutRule::of(mask.rate, mask.key),
                       queue->stage(mask.row_names)});
  }

  void normalise(Matrix y, Matrix x, float length) const override { normalise_backward(y, {}, x, length); }

  void normalise_backward(Destination d_x, Matrix d_y, Matrix x, float length) const override {
    const Queue::Turn queue;
    queue->add(x.rows, Normalise{queue->out(d_x), queue->in(x), queue->in(d_y), length});
  }

  void sum_of_squares(Matrix y, Matrix x) const override {
    const Queue::Turn queue;
    const std::size_t tasks = std::max<std::size_t>(pieces_of(x.size(), SumOfSquares::kPiece), 1);
    queue->add(tasks, SumOfSquares{queue->total(y, tasks), queue->in(x).numbers, x.size(), x.cols % 4 == 0});
  }
};

GruRows gru_rows(Queue& queue, GruInputs<Matrix> x) {
  return {queue.in(x.input_gates), queue.in(x.state_gates), queue.in(x.state)};
}

class Cells final : public CellKernels {
 public:
  void gru(Matrix y, GruInputs<Matrix> x) const override {
    const Queue::Turn queue;
    queue->add(Gru{grid_of(y), queue->out(y), gru_rows(*queue, x)});
  }

  void gru_backward(GruInputs<Destination> d_x, Matrix d_y, GruInputs<Matrix> x) const override {
    const Queue::Turn queue;
    queue->add(GruBackward{grid_of(d_y), queue->out(d_x.input_gates), queue->out(d_x.state_gates),
                           queue->out(d_x.state), queue->in(d_y), gru_rows(*queue, x)});
  }
};

}  // namespace

void add_elements(Backend& backend) {
  backend.elements = std::make_unique<Elements>();
  backend.cells = std::make_unique<Cells>();
}

}  // namespace onward::gpu
