#pragma once

#include <cstddef>
#include <functional>

#include "onward/base/parallel.h"
#include "onward/train/monitor.h"

namespace onward::python {

// Lets other Python threads run for a scope. Unlike nanobind's guard, it is safe in a daemon thread that is
// still at work when the interpreter exits.
class WithoutGil {
 public:
  WithoutGil();
  ~WithoutGil();
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
};

// Call it once, when the module is imported.
void prepare_for_exit();

// Runs the engine without the GIL, on so many threads, or on the default number for 0.
template <class Work>
auto compute(std::size_t threads, const Work& work) {
  const WithoutGil released;
  const ThreadLimit limit(threads);
  return work();
}

// Calls Python from inside compute(), on the thread that entered it.
void with_gil(const std::function<void()>& call);

// From inside compute(), logs what the command line would print on standard error.
Monitor& notes();

}  // namespace onward::python
