#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

#include "onward/backend/matrix.h"

namespace onward {

// Zeroed memory, aligned for any vector, that both the host and the device can address.
using Buffer = std::unique_ptr<std::byte, std::function<void(std::byte*)>>;
using Allocator = Buffer (*)(std::size_t bytes);

// Hands out memory that lives until reset(). Once it has seen its largest step it never allocates again.
class Arena {
 public:
  explicit Arena(Allocator allocate) : allocate_(allocate) {}

  std::byte* bytes(std::size_t count);
  Matrix matrix(std::size_t rows, std::size_t cols) {
    return {reinterpret_cast<float*>(bytes(rows * cols * sizeof(float))), rows, cols};
  }
  void reset();

 private:
  void grow(std::size_t capacity);

  Allocator allocate_;
  std::vector<Buffer> blocks_;
  std::size_t capacity_ = 0, used_ = 0;  // Of the last block.
  std::size_t total_ = 0;                // Handed out since reset().
};

}  // namespace onward
