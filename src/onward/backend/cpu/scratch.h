#pragma once

#include <algorithm>

#include "onward/backend/address.h"
#include "onward/backend/memory.h"

namespace onward::cpu {

Buffer allocate(std::size_t bytes);

// Working memory for one kernel call on the calling thread. Scopes nest, and each gives back what was taken
// since it began, so every kernel reuses the same cached bytes.
class Scratch {
 public:
  Scratch();
  ~Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  template <class T>
  T* array(std::size_t count) {
    return reinterpret_cast<T*>(arena_.bytes(count * sizeof(T)));
  }
  Matrix matrix(std::size_t rows, std::size_t cols) { return arena_.matrix(rows, cols); }

 private:
  Arena& arena_;
  Arena::Mark start_;
};

// Waking another thread pays from about this many numbers on.
inline constexpr std::size_t kGrain = 4096;
inline std::size_t row_grain(std::size_t cols) { return kGrain / std::max<std::size_t>(cols, 8) + 1; }

// Always inlined, since GCC drops a call to a function that only prefetches.
[[gnu::always_inline]] inline void prefetch(const void* start, std::size_t bytes) {
  constexpr std::size_t kLine = 64;
  for (std::size_t i = 0; i < bytes + kLine - 1; i += kLine)
    __builtin_prefetch(static_cast<const char*>(start) + i);
}

[[gnu::always_inline]] inline void prefetch_row(Matrix matrix, std::size_t row) {
  prefetch(row_at(matrix, row), matrix.cols * sizeof(float));
}

}  // namespace onward::cpu
