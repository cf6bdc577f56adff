#include "onward/backend/gpu/gpu.h"
#include "onward/backend/gpu/queue.h"

namespace onward::gpu {
namespace {

std::size_t tasks_for(std::size_t rows) { return std::max<std::size_t>(pieces_of(rows, kWarp), 1); }

class ShortSoftmax final : public ChoiceKernels {
 public:
  void softmax(Matrix y, Pattern pattern, Matrix x) const override { softmax_backward(y, pattern, {}, x); }

  void softmax_backward(Destination d_x, Pattern pattern, Matrix d_y, Matrix y) const override {
    const Queue::Turn queue;
    queue->add(Softmax{{pattern.rows(), 1},
                       queue->out(d_x),
                       queue->stage(pattern),
                       queue->in(y).numbers,
                       queue->in(d_y).numbers});
  }

  void cross_entropy(Matrix loss, Destination d_logits, Destination d_rest, Choices choices,
                     std::span<const Index> chosen, float scale) const override {
    const Queue::Turn queue;
    const Count rows = choices.pattern.rows();
    const scalar::CrossEntropy loss_of{queue->out(d_logits)[0], queue->out(d_rest)[0],
                                       queue->in(choices.logits).numbers, queue->in(choices.rest).numbers,
                                       scale};
    queue->add(tasks_for(rows), CrossEntropy{rows, queue->total(loss, tasks_for(rows)), loss_of,
                                             queue->stage(choices.pattern), queue->stage(chosen)});
  }
};

class Regression final : public RegressionKernels {
 public:
  void logarithm(Matrix y, Matrix x) const override { map(*Queue::Turn(), Map::kLogarithm, y, x); }
  void logarithm_backward(Destination d_x, Matrix d_y, Matrix x) const override {
    map(*Queue::Turn(), Map::kLogarithmBackward, d_x, d_y, x);
  }

  void quantile_loss(Matrix loss, Destination d_x, Matrix x, std::span<const float> targets,
                     std::span<const float> levels, float scale) const override {
    const Queue::Turn queue;
    queue->add(
        tasks_for(x.rows),
        QuantileLoss{static_cast<Count>(x.rows), queue->total(loss, tasks_for(x.rows)), queue->out(d_x),
                     queue->in(x), queue->stage(targets), queue->stage(levels), scale});
  }
};

}  // namespace

void add_losses(Backend& backend) {
  backend.choices = std::make_unique<ShortSoftmax>();
  backend.regression = std::make_unique<Regression>();
}

}  // namespace onward::gpu
