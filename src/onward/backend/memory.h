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

  struct Mark {
    std::size_t block = 0, used = 0;
  };
  Mark mark() const { return next_; }
  // Takes back all that was handed out since the mark.
  void rewind(Mark mark) { next_ = mark; }
  void reset() { next_ = {}; }

 private:
  struct Block {
    Buffer buffer;
    std::size_t capacity = 0;
  };

  Allocator allocate_;
  std::vector<Block> blocks_;
  Mark next_;
};

}  // namespace onward
