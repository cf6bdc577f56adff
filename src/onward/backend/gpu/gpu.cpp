#include "onward/backend/gpu/gpu.h"

#include <fmt/core.h>

#include "onward/backend/gpu/queue.h"

namespace onward::gpu {
namespace {

class Transfers final : public TransferKernels {
 public:
  // A batch's constants go up with its indices. Only whole tables are worth waiting for.
  void upload(Matrix y, std::span<const float> values) const override {
    constexpr std::size_t kMostStaged = 16 << 20;
    const Queue::Turn queue;
    if (values.size_bytes() > kMostStaged) return queue->copy_in(numbers(y), std::as_bytes(values));
    queue->add(Upload{grid_of(y), queue->out(y), queue->stage(values)});
  }

  HostMatrix download(Matrix x) const override {
    std::vector<float> values(x.size());
    Queue::Turn()->copy_out(std::as_writable_bytes(std::span(values)), numbers(x));
    return {std::move(values), x.cols};
  }

  void submit() const override { Queue::Turn()->submit(); }
};

}  // namespace

Backend make_backend(Precision precision) {
  Backend backend;
  backend.name = fmt::format("cuda {} {}", Queue::Turn()->device_name(),
                             precision == Precision::kBf16 ? "bf16" : "fp32");
  backend.precision = precision;
  backend.allocate = Queue::allocate;
  backend.placement = Placement::kRepeatable;
  backend.batch_factor = 8;
  backend.transfers = std::make_unique<Transfers>();
  for (const auto add : {add_dense, add_sparse, add_elements, add_recurrent, add_losses, add_catalogue,
                         add_updates, add_search})
    add(backend);
  return backend;
}

}  // namespace onward::gpu
