#pragma once

#include <span>
#include <string>
#include <variant>

#include "onward/backend/gpu/command.h"

// All that the back end needs of a GPU. The module in src/onward/cuda provides it, and the tests have a
// stand-in.
namespace onward::gpu {

// Commands that follow each other in a job's list and run at once.
struct Bundle {
  static constexpr Count kMostCommands = 32, kWarpsInBlock = 8;
  Count first = 0, count = 0;
  Count block_ends[kMostCommands] = {};  // Any number of blocks gives the same result.
};

struct RecurrenceLaunch {
  Count command;
  bool backward;
  Recurrence shape;  // Only its sizes and precision count.
};

// c = a b, or c += a b. All are row-major, and c is fp32.
struct Product {
  enum Inputs : std::size_t { kFp32, kTf32, kBf16 };  // tf32 is stored as fp32.
  enum Order : std::size_t { kPlain, kTransposed };
  enum Mode : std::size_t { kOverwrite, kAdd };
  struct Factor {
    const void* numbers;
    std::size_t stride;
    Order order = kPlain;
  };

  float* c;
  std::size_t stride;
  Mode mode;
  Factor a, b;
  std::size_t rows, cols, depth;
  Inputs inputs;
  void* workspace = nullptr;
  std::size_t workspace_bytes = 0;
};

// It may start once the launches before it are done, leaving aside any whose `needed_by` is after its wave.
struct Launch {
  std::variant<Bundle, RecurrenceLaunch, Product> work;
  int wave, needed_by;
};

struct Job {
  std::span<const Launch> launches;  // By wave.
  std::span<const Command> commands;
  std::span<const std::byte> staged;
  std::uint64_t shape;  // Jobs of the same shape can run with each other's launches.
};

// One thread at a time calls it. Calls take effect in order, and throw std::runtime_error.
class Driver {
 public:
  virtual ~Driver() = default;

  virtual std::string name() const = 0;
  // Zeroed, or null if there is no room.
  virtual std::byte* allocate(std::size_t bytes) = 0;
  // May return before the job has run, but is done with the host's memory.
  virtual void run(const Job& job) = 0;

  // These wait for the jobs before them.
  virtual void release(std::byte* memory) noexcept = 0;
  virtual void copy_in(void* to, std::span<const std::byte> from) = 0;
  virtual void copy_out(std::span<std::byte> to, const void* from) = 0;
};

}  // namespace onward::gpu

// The module's entry point.
extern "C" onward::gpu::Driver* onward_open_gpu();
