#pragma once

#include <string>
#include <vector>

#include "onward/table/table.h"

namespace onward::sessions {

// Where a table holds the user's own item vectors: one column of lists, or columns such as v0, v1, v2.
class VectorColumns {
 public:
  // With no name, there are none.
  VectorColumns(const table::Table& table, const std::string& name);

  bool has(std::size_t position) const;
  // Empty if the row has no vector, and valid until the next call. Throws a BadRow for one that is not all
  // numbers, or not as long as the first.
  std::span<const float> read(const table::Row& row);
  std::size_t width() const { return width_; }

 private:
  std::vector<table::Column> columns_;
  std::vector<float> numbers_;
  std::size_t width_ = 0;
};

}  // namespace onward::sessions
