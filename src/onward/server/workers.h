#pragma once

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <functional>
#include <list>
#include <mutex>
#include <string_view>
#include <thread>
#include <vector>

#include "onward/base/parallel.h"

namespace onward::server {

// Threads for slow requests, which would hold up the quick ones on the listener's own.
//
// Jobs wait in queues, which take turns. One queue may occupy only half of the threads, so that even a job
// that cannot be cut into steps leaves room for those of the others.
class Workers {
 public:
  static constexpr std::size_t kLongestQueue = 256;
  // Does a step, and says whether that was the last. If not, it goes to the back of its queue.
  using Job = std::function<bool()>;

  explicit Workers(std::size_t threads_of_a_queue) : share_(threads_of_a_queue) {
    for (std::size_t i = 0; i < 2 * share_; ++i)
      threads_.emplace_back([this](const std::stop_token& stop) { work(stop); });
  }

  // False if the queue is full. Its name must outlive this. With no threads, the caller does the job.
  bool offer(std::string_view name, Job job) {
    if (threads_.empty()) {
      while (!job()) continue;
      return true;
    }
    const std::lock_guard lock(mutex_);
    auto queue = std::ranges::find(queues_, name, &Queue::name);
    if (queue == queues_.end()) queue = queues_.insert(queues_.begin(), {name});
    if (queue->jobs.size() >= kLongestQueue) return false;
    queue->jobs.push_back(std::move(job));
    if (queue->running < share_) ready_.notify_one();
    return true;
  }

 private:
  struct Queue {
    std::string_view name;
    std::deque<Job> jobs{};
    std::size_t running = 0;
  };

  std::list<Queue>::iterator next_queue() {
    return std::ranges::find_if(
        queues_, [&](const Queue& queue) { return !queue.jobs.empty() && queue.running < share_; });
  }

  void work(const std::stop_token& stop) {
    const ThreadLimit alone(1);
    std::unique_lock lock(mutex_);
    while (ready_.wait(lock, stop, [&] { return next_queue() != queues_.end(); })) {
      const auto queue = next_queue();
      queues_.splice(queues_.end(), queues_, queue);
      Job job = std::move(queue->jobs.front());
      queue->jobs.pop_front();
      ++queue->running;
      lock.unlock();
      if (job()) job = nullptr;
      lock.lock();
      --queue->running;
      if (job) queue->jobs.push_back(std::move(job));
    }
  }

  std::size_t share_;
  std::mutex mutex_;
  std::condition_variable_any ready_;
  std::list<Queue> queues_;  // The one whose turn is next comes first.
  std::vector<std::jthread> threads_;
};

}  // namespace onward::server
