#pragma once

#include <cstdint>
#include <vector>

#include "onward/base/jagged.h"

// Finds which of a list of calls may run at once, from the memory that they touch.
namespace onward::gpu {

struct Access {
  std::uintptr_t begin, end;
  bool writes;
};

// A call can start in its wave, and no call before the wave `needed_by` depends on it.
struct Slot {
  int wave, needed_by;
};

// `calls` has each call's accesses. `may_wait` marks those that should go last if nothing depends on them, so
// that they hold up no other.
std::vector<Slot> schedule(const Jagged<Access>& calls, const std::vector<bool>& may_wait);

}  // namespace onward::gpu
