#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <vector>

namespace onward {

// The position of an item, edge or matrix row.
using Index = std::uint32_t;

// Rows of differing lengths in one flat array. Row i is values[offsets[i]] up to values[offsets[i + 1]].
template <class T>
struct Jagged {
  std::vector<T> values;
  std::vector<std::size_t> offsets{0};

  Jagged() = default;
  Jagged(std::initializer_list<std::vector<T>> rows) {
    for (const auto& row : rows) add_row(row);
  }

  std::size_t size() const { return offsets.size() - 1; }
  bool empty() const { return size() == 0; }

  std::span<const T> operator[](std::size_t row) const {
    return {values.data() + offsets[row], values.data() + offsets[row + 1]};
  }
  std::span<T> operator[](std::size_t row) {
    return {values.data() + offsets[row], values.data() + offsets[row + 1]};
  }

  // Makes a row of the values appended since the last one.
  void end_row() { offsets.push_back(values.size()); }

  void add_row(std::span<const T> row) {
    values.insert(values.end(), row.begin(), row.end());
    end_row();
  }

  void clear() {
    values.clear();
    offsets.assign(1, 0);
  }

  bool operator==(const Jagged&) const = default;
};

// A counting sort into `rows` rows. `for_each(put)` runs twice, and must make the same calls of
// `put(row, value)` both times. Each row keeps the order of those calls.
template <class T, class ForEach>
void group_into(Jagged<T>& out, std::size_t rows, const ForEach& for_each) {
  // Counting two places ahead leaves offsets[row + 1] as that row's write cursor.
  out.offsets.assign(rows + 2, 0);
  for_each([&](std::size_t row, const T&) { ++out.offsets[row + 2]; });
  for (std::size_t row = 2; row < rows + 2; ++row) out.offsets[row] += out.offsets[row - 1];
  out.values.resize(out.offsets.back());
  for_each([&](std::size_t row, const T& value) { out.values[out.offsets[row + 1]++] = value; });
  out.offsets.pop_back();
}

}  // namespace onward
