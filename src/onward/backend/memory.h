#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "onward/backend/matrix.h"

namespace onward {

// Zeroed memory of a device, aligned for any vector.
using Buffer = std::unique_ptr<std::byte, std::function<void(std::byte*)>>;
using Allocator = Buffer (*)(std::size_t bytes);

struct OwnedMatrix : Matrix {
  Buffer storage;
};

// The numbers of a matrix on the host: the matrix itself on a CPU, and a copy on any other device.
class HostMatrix : public std::span<float> {
 public:
  HostMatrix(std::span<float> values, std::size_t cols) : span(values), cols_(cols) {}
  HostMatrix(std::vector<float> copy, std::size_t cols) : span(copy), cols_(cols), copy_(std::move(copy)) {}
  HostMatrix(HostMatrix&&) = default;
  HostMatrix& operator=(HostMatrix&&) = default;

  std::span<float> row(std::size_t i) const { return subspan(i * cols_, cols_); }

 private:
  std::size_t cols_;
  std::vector<float> copy_;
};

enum class Placement : bool {
  // Side by side, which suits a cache.
  kPacked,
  // The nth request of each pass gets the same address, and a matrix is padded to one of a few heights. So a
  // GPU can replay the launches of an earlier pass.
  kRepeatable,
};

// Hands out memory that lives until reset(). Once it has seen its largest step it never allocates again.
class Arena {
 public:
  explicit Arena(Allocator allocate, Placement placement = Placement::kPacked)
      : allocate_(allocate), placement_(placement) {}

  std::byte* bytes(std::size_t count);
  Matrix matrix(std::size_t rows, std::size_t cols);

  struct Mark {
    std::size_t block = 0, used = 0;
  };
  Mark mark() const { return next_; }
  // Takes back all that a packed arena has handed out since the mark.
  void rewind(Mark mark) { next_ = mark; }
  void reset();

 private:
  struct Block {
    Buffer buffer;
    std::size_t capacity = 0;
  };

  std::byte* take(std::size_t count);

  Allocator allocate_;
  Placement placement_;
  std::vector<Block> blocks_;
  Mark next_;
  std::vector<std::span<std::byte>> places_;  // Of a repeatable arena's requests.
  std::size_t requests_ = 0;
};

// The height that a repeatable arena gives to so many rows.
std::size_t padded_rows(std::size_t rows);

}  // namespace onward
