#include "onward/base/team.h"

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "onward/base/stopwatch.h"

namespace onward {

class alignas(64) Team::Helper {
 public:
  explicit Helper(std::size_t index) : index_(index), thread_([this] { serve(); }) {}

  ~Helper() {
    set(kDismissed);
    thread_.join();
  }

  void offer(const Share& share) {
    share_ = &share;
    set(kOffered);
  }

  void do_if_not_begun() {
    if (take(kIdle)) (*share_)(index_);
  }

  void await_end() {
    await([](State state) { return state == kIdle; }, kCallerPatience);
  }

 private:
  enum State { kIdle, kOffered, kBusy, kDismissed };

  // Waking a thread takes longer than most waits last. So one spins, then offers its core, and only then
  // sleeps.
  struct Patience {
    double spin_seconds, yield_seconds;
  };
  // The caller keeps its core, since another program would hold on to it long after the share is done.
  static constexpr Patience kHelperPatience{20e-6, 2e-3}, kCallerPatience{500e-6, 0};

  bool take(State next) {
    State offered = kOffered;
    return state_.compare_exchange_strong(offered, next);
  }

  void serve() {
    while (await([](State state) { return state != kIdle; }, kHelperPatience) != kDismissed) {
      if (!take(kBusy)) continue;
      (*share_)(index_);
      set(kIdle);
    }
  }

  void set(State state) {
    state_ = state;
    if (sleepers_ == 0) return;
    const std::lock_guard lock(mutex_);
    changed_.notify_all();
  }

  template <class Test>
  State await(const Test& is_due, Patience patience) {
    State state = state_;
    for (const Stopwatch waiting; !is_due(state); state = state_) {
      const double seconds = waiting.seconds();
      if (seconds < patience.spin_seconds) continue;
      if (seconds < patience.yield_seconds) {
        std::this_thread::yield();
        continue;
      }
      std::unique_lock lock(mutex_);
      ++sleepers_;
      changed_.wait(lock, [&] { return is_due(state = state_); });
      --sleepers_;
      break;
    }
    return state;
  }

  std::atomic<State> state_ = kIdle;
  std::atomic<int> sleepers_ = 0;
  const Share* share_ = nullptr;
  std::size_t index_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::thread thread_;  // Last, since it uses the rest.
};

Team::Team() = default;
Team::~Team() = default;

void Team::run(std::size_t count, const Share& share) {
  while (helpers_.size() + 1 < count) helpers_.push_back(std::make_unique<Helper>(helpers_.size() + 1));
  for (std::size_t i = 0; i + 1 < count; ++i) helpers_[i]->offer(share);
  share(0);
  for (std::size_t i = 0; i + 1 < count; ++i) helpers_[i]->do_if_not_begun();
  for (std::size_t i = 0; i + 1 < count; ++i) helpers_[i]->await_end();
}

}  // namespace onward
