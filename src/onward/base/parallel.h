#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>

namespace onward {

// How many threads the calling thread's parallel loops use: 1 inside such a loop.
std::size_t thread_count();

// Sets the calling thread's thread_count() for a scope. Zero leaves it as it is: at first one a core, or as
// many as a container's quota pays for.
class ThreadLimit {
 public:
  explicit ThreadLimit(std::size_t threads);
  ~ThreadLimit();
  ThreadLimit(const ThreadLimit&) = delete;
  ThreadLimit& operator=(const ThreadLimit&) = delete;

 private:
  std::size_t previous_;
  int previous_of_openmp_;
};

namespace detail {
enum class Schedule { kFixed, kOnDemand };
void run_parallel(std::size_t count, Schedule schedule, const std::function<void(std::size_t)>& body);
}  // namespace detail

// Calls `body(i)` for each i below `count`, on whichever thread is free. For tasks of uneven size.
// In all these loops an exception reaches the caller once every thread has stopped.
template <class Body>
void parallel_tasks(std::size_t count, const Body& body) {
  detail::run_parallel(count, detail::Schedule::kOnDemand, std::cref(body));
}

// One thread's share of a range.
struct Part {
  std::size_t index, begin, end;
  std::size_t size() const { return end - begin; }
};

// Calls `body(Part)` on each run of `size` elements, the last one shorter, on whichever thread is free.
template <class Body>
void parallel_batches(std::size_t count, std::size_t size, const Body& body) {
  parallel_tasks((count + size - 1) / size,
                 [&](std::size_t i) { body(Part{i, i * size, std::min(count, (i + 1) * size)}); });
}

// Into how many parts parallel_for cuts `count` elements.
inline std::size_t part_count(std::size_t count, std::size_t grain) {
  return std::clamp<std::size_t>(count / std::max<std::size_t>(grain, 1), 1, thread_count());
}

// Calls `body(Part)` on even shares of at least `grain` elements. The shares depend on the thread count
// alone, which keeps sums reproducible and each share in the cache of the core that last had it.
template <class Body>
void parallel_for(std::size_t count, std::size_t grain, const Body& body) {
  const std::size_t parts = part_count(count, grain);
  const auto run_part = [&](std::size_t i) { body(Part{i, count * i / parts, count * (i + 1) / parts}); };
  detail::run_parallel(parts, detail::Schedule::kFixed, std::cref(run_part));
}

}  // namespace onward
