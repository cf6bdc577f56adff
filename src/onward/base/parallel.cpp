#include "onward/base/parallel.h"

#include <omp.h>
#include <pthread.h>

#include <atomic>
#include <cstdlib>
#include <exception>
#include <memory>

#include "onward/base/os.h"
#include "onward/base/team.h"

namespace onward {
namespace {

thread_local std::unique_ptr<Team> team;
thread_local std::size_t limit = 0;

// A forked child has none of its parent's threads, and would wait for them for ever. So they end before a
// fork, and both processes start new ones when they next need them.
[[maybe_unused]] const int fork_handler = pthread_atfork([] { team.reset(); }, nullptr, nullptr);

// OpenMP counts the cores that the process may use and heeds OMP_NUM_THREADS, but knows no quota.
std::size_t default_count() {
  static const std::size_t quota =
      std::getenv("OMP_NUM_THREADS") ? SIZE_MAX : os::cpu_quota().value_or(SIZE_MAX);
  return omp_in_parallel() ? 1 : std::min<std::size_t>(omp_get_max_threads(), quota);
}

}  // namespace

std::size_t thread_count() { return limit > 0 ? limit : default_count(); }

// oneDNN takes its threads from OpenMP, so that is told too.
ThreadLimit::ThreadLimit(std::size_t threads) : previous_(limit), previous_of_openmp_(omp_get_max_threads()) {
  if (threads == 0) return;
  limit = threads;
  omp_set_num_threads(static_cast<int>(threads));
}

ThreadLimit::~ThreadLimit() {
  limit = previous_;
  omp_set_num_threads(previous_of_openmp_);
}

void detail::run_parallel(std::size_t count, Schedule schedule,
                          const std::function<void(std::size_t)>& body) {
  const std::size_t threads = std::min(count, thread_count());
  if (threads <= 1) {
    for (std::size_t i = 0; i < count; ++i) body(i);
    return;
  }
  std::atomic<std::size_t> next = 0;
  std::atomic<bool> failed = false;
  std::exception_ptr failure;
  const auto share = [&](std::size_t thread) {
    const ThreadLimit alone(1);
    try {
      if (schedule == Schedule::kFixed) {
        for (std::size_t i = thread; i < count; i += threads) body(i);
      } else {
        for (std::size_t i = next++; i < count && !failed; i = next++) body(i);
      }
    } catch (...) {
      if (!failed.exchange(true)) failure = std::current_exception();
    }
  };
  // Taken out while it works, so that a loop within this one, or a fork, leaves it alone.
  std::unique_ptr<Team> working = team ? std::move(team) : std::make_unique<Team>();
  working->run(threads, std::cref(share));
  team = std::move(working);
  if (failure) std::rethrow_exception(failure);
}

}  // namespace onward
