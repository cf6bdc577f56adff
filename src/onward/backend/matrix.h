#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "onward/base/jagged.h"

namespace onward {

// A view of dense, row-major numbers in a back end's memory. A default one stands for "none".
struct Matrix {
  float* data = nullptr;
  std::size_t rows = 0, cols = 0;

  explicit operator bool() const { return data != nullptr; }
  std::size_t size() const { return rows * cols; }
  float* row(std::size_t i) const { return data + i * cols; }
  Matrix slice(std::size_t first_row, std::size_t count) const { return {row(first_row), count, cols}; }
  std::span<float> values() const { return {data, size()}; }
};

// Where a kernel puts a result. The first term of a gradient overwrites, so nothing needs zeroing.
struct Destination : Matrix {
  bool add = false;

  Destination() = default;
  Destination(Matrix matrix, bool add_to_it = false) : Matrix(matrix), add(add_to_it) {}
};

// A view of where a sparse matrix has entries: for each of its rows, a list of rows of another matrix.
class Pattern {
 public:
  Pattern() = default;
  Pattern(const Jagged<Index>& lists)
      : rows_(lists.size()), offsets_(lists.offsets.data()), columns_(lists.values) {}
  // One entry a row.
  Pattern(std::span<const Index> picks) : rows_(picks.size()), columns_(picks) {}
  Pattern(const std::vector<Index>& picks) : Pattern(std::span(picks)) {}

  std::size_t rows() const { return rows_; }
  std::size_t entries() const { return columns_.size(); }
  // A row's entries are numbered from begin(row) up to end(row).
  std::size_t begin(std::size_t row) const { return offsets_ != nullptr ? offsets_[row] : row; }
  std::size_t end(std::size_t row) const { return begin(row + 1); }
  Index column(std::size_t entry) const { return columns_[entry]; }
  std::span<const Index> operator[](std::size_t row) const {
    return columns_.subspan(begin(row), end(row) - begin(row));
  }

 private:
  std::size_t rows_ = 0;
  const std::size_t* offsets_ = nullptr;
  std::span<const Index> columns_;
};

}  // namespace onward
