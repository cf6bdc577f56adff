#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "onward/base/jagged.h"

namespace onward {

// A view of dense, row-major numbers in a back end's memory, which only that back end can address. A default
// one stands for "none".
class Matrix {
 public:
  std::size_t rows = 0, cols = 0;

  Matrix() = default;

  explicit operator bool() const { return start_ != nullptr; }
  bool operator==(const Matrix&) const = default;
  std::size_t size() const { return rows * cols; }
  Matrix slice(std::size_t first_row, std::size_t count) const {
    return {start_ + first_row * cols, count, cols, count == rows ? room_ : count};
  }
  // Its first numbers, in another shape.
  Matrix reshaped(std::size_t new_rows, std::size_t new_cols) const {
    return {start_, new_rows, new_cols, new_rows};
  }

 private:
  friend struct Address;
  Matrix(float* start, std::size_t row_count, std::size_t col_count, std::size_t room)
      : rows(row_count), cols(col_count), start_(start), room_(room) {}

  float* start_ = nullptr;
  std::size_t room_ = 0;  // Its rows and the padding after them.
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
  bool has_one_entry_a_row() const { return offsets_ == nullptr; }
  std::span<const Index> columns() const { return columns_; }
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
