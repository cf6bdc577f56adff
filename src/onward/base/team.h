#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

namespace onward {

// The threads that help one calling thread with its loops.
//
// A training step is many short loops. OpenMP's threads spin between them, and each loop waits for all of
// them, so a thread that has lost its core to another program stalls the rest at full power. Here a waiting
// thread offers its core and soon sleeps, and the caller does any share that its helper has not begun.
class Team {
 public:
  using Share = std::function<void(std::size_t)>;

  Team();
  ~Team();

  // Calls `share(i)`, which must not throw, for each i below `count`. A share keeps to its thread if it can.
  void run(std::size_t count, const Share& share);

 private:
  class Helper;
  std::vector<std::unique_ptr<Helper>> helpers_;
};

}  // namespace onward
