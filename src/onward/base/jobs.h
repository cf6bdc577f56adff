#pragma once

#include <atomic>
#include <optional>

#include "onward/base/parallel.h"

namespace onward {

// Hands out the numbers below a count, each to one thread.
class Jobs {
 public:
  explicit Jobs(std::size_t count) : count_(count) {}

  std::optional<std::size_t> next() {
    const std::size_t job = next_++;
    return job < count_ ? std::optional(job) : std::nullopt;
  }

 private:
  std::size_t count_;
  std::atomic<std::size_t> next_ = 0;
};

// Calls `worker(Jobs&)` once on each thread. It is for work whose tools cost too much to set up for each
// job.
template <class Worker>
void share_out(std::size_t count, const Worker& worker) {
  Jobs jobs(count);
  parallel_tasks(std::min(count, thread_count()), [&](std::size_t) { worker(jobs); });
}

}  // namespace onward
