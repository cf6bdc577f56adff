#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "onward/base/parallel.h"

namespace onward::server {

// Threads for slow requests, which would hold up the quick ones on the listener's own.
class Workers {
 public:
  static constexpr std::size_t kLongestQueue = 256;

  explicit Workers(std::size_t count) {
    for (std::size_t i = 0; i < count; ++i)
      threads_.emplace_back([this](const std::stop_token& stop) { work(stop); });
  }

  // False if the queue is full. With no threads, the caller does the job.
  bool offer(std::function<void()> job) {
    if (threads_.empty()) {
      job();
      return true;
    }
    const std::lock_guard lock(mutex_);
    if (jobs_.size() >= kLongestQueue) return false;
    jobs_.push_back(std::move(job));
    ready_.notify_one();
    return true;
  }

 private:
  void work(const std::stop_token& stop) {
    const ThreadLimit alone(1);
    while (true) {
      std::unique_lock lock(mutex_);
      if (!ready_.wait(lock, stop, [&] { return !jobs_.empty(); })) return;
      const std::function<void()> job = std::move(jobs_.front());
      jobs_.pop_front();
      lock.unlock();
      job();
    }
  }

  std::mutex mutex_;
  std::condition_variable_any ready_;
  std::deque<std::function<void()>> jobs_;
  std::vector<std::jthread> threads_;
};

}  // namespace onward::server
