#include "onward/base/parallel.h"

#include <omp.h>
#include <pthread.h>

#include <atomic>
#include <exception>

#include "onward/base/stopwatch.h"

namespace onward {
namespace {

// A forked child has none of its parent's threads, and OpenMP would wait for them for ever. So they end
// before a fork, and both processes start new ones when they next need them.
[[maybe_unused]] const int fork_handler =
    pthread_atfork([] { omp_pause_resource_all(omp_pause_soft); }, nullptr, nullptr);

// OpenMP's threads spin while they wait. If other programs leave two of them one core, each of a training
// step's many short loops takes milliseconds, and training is a hundred times slower. So while threads keep
// costing more than they give, the calling thread does their shares, which changes no result.
class Crowding {
 public:
  bool holds() const { return stalls_ >= kStallsInARow && since_stall_.seconds() < kSecondsAlone; }

  // Takes how much longer a loop took than its threads' shares would have, one after another.
  void note_loss(double seconds) {
    stalls_ = seconds > kStallSeconds ? stalls_ + 1 : 0;
    since_stall_ = {};
  }

 private:
  static constexpr std::size_t kStallsInARow = 3;
  static constexpr double kStallSeconds = 0.5e-3, kSecondsAlone = 0.1;

  std::size_t stalls_ = 0;
  Stopwatch since_stall_;
};

thread_local Crowding crowding;

}  // namespace

std::size_t thread_count() { return omp_in_parallel() ? 1 : omp_get_max_threads(); }

ThreadLimit::ThreadLimit(std::size_t threads) : previous_(omp_get_max_threads()) {
  if (threads > 0) omp_set_num_threads(static_cast<int>(threads));
}

ThreadLimit::~ThreadLimit() { omp_set_num_threads(previous_); }

void detail::run_parallel(std::size_t count, Schedule schedule,
                          const std::function<void(std::size_t)>& body) {
  if (count <= 1 || thread_count() == 1) {
    for (std::size_t i = 0; i < count; ++i) body(i);
    return;
  }
  // Loops on demand are few and may be long, so they always get their threads.
  if (schedule == Schedule::kFixed && crowding.holds()) {
    const ThreadLimit alone(1);
    return run_parallel(count, schedule, body);
  }
  const Stopwatch whole;
  std::atomic<double> shares = 0;
  std::atomic<std::size_t> next = 0;
  std::atomic<bool> failed = false;
  std::exception_ptr failure;
  // The team keeps its full size even for few parts: libgomp ends and restarts threads when it changes.
#pragma omp parallel
  try {
    const Stopwatch share;
    if (schedule == Schedule::kFixed) {
      for (std::size_t i = omp_get_thread_num(); i < count; i += omp_get_num_threads()) body(i);
    } else {
      for (std::size_t i = next++; i < count && !failed; i = next++) body(i);
    }
    shares += share.seconds();
  } catch (...) {
    if (!failed.exchange(true)) failure = std::current_exception();
  }
  if (failure) std::rethrow_exception(failure);
  crowding.note_loss(whole.seconds() - shares);
}

}  // namespace onward
