#include "onward/backend/gpu/gpu.h"
#include "onward/backend/gpu/products.h"

namespace onward::gpu {
namespace {

class Updates final : public UpdateKernels {
 public:
  explicit Updates(Precision precision) : precision_(precision) {}

  void rms_prop(Matrix value, Matrix square, const Gradient& gradient, Matrix square_norms,
                RmsPropStep step) const override {
    const Queue::Turn queue;
    const Slopes slopes = summed(*queue, gradient, value);
    queue->add(slopes.grid.tasks(),
               RmsPropUpdate{slopes, queue->out(value).numbers, queue->out(square).numbers,
                             queue->in(square_norms).numbers, static_cast<Count>(square_norms.rows), step});
  }

  void adam(AdamState state, const Gradient& gradient, AdamStep step) const override {
    const Queue::Turn queue;
    const Slopes slopes = summed(*queue, gradient, state.value);
    queue->add(slopes.grid.tasks(),
               AdamUpdate{slopes, queue->out(state.value).numbers, queue->out(state.mean).numbers,
                          queue->out(state.square).numbers, step});
  }

 private:
  Slopes summed(Queue& queue, const Gradient& gradient, Matrix value) const {
    if (gradient.only_rows())
      return {grid_of(gradient.row_values), queue.in(gradient.row_values), queue.stage(gradient.rows)};
    const bool factored = gradient.factored.weights != nullptr;
    if (!factored && gradient.rows.empty()) return {grid_of(value), queue.in(gradient.dense), {}};

    const Matrix sum = factored ? expanded(queue, gradient.factored, value, precision_)
                                : queue.repeatable().matrix(value.rows, value.cols);
    if (gradient.dense)
      queue.add(Map{grid_of(value), Map::kAdd, queue.out({sum, factored}), queue.in(gradient.dense)});
    queue.add(AddRows{grid_of(gradient.row_values), queue.out({sum, true}), queue.stage(gradient.rows),
                      queue.in(gradient.row_values)});
    return {grid_of(value), queue.in(sum), {}};
  }

  Precision precision_;
};

}  // namespace

void add_updates(Backend& backend) { backend.updates = std::make_unique<Updates>(backend.precision); }

}  // namespace onward::gpu
