#pragma once

#include <vector>

#include "onward/base/jagged.h"

namespace onward {

// A value for each edge, T{} at first, for work that touches few of them. Making or clearing one takes time
// only for those: each thread keeps the blank arrays of its earlier tables.
template <class T>
class EdgeTable {
 public:
  explicit EdgeTable(std::size_t edges) {
    if (!spares().empty()) {
      values_ = std::move(spares().back());
      spares().pop_back();
    }
    if (values_.size() < edges) values_.resize(edges);
  }

  EdgeTable(EdgeTable&&) noexcept = default;
  EdgeTable& operator=(EdgeTable&&) = delete;

  ~EdgeTable() {
    clear();
    if (!values_.empty()) spares().push_back(std::move(values_));
  }

  const T& operator[](Index edge) const { return values_[edge]; }

  T& change(Index edge) {
    changed_.push_back(edge);
    return values_[edge];
  }

  void clear() {
    for (const Index edge : changed_) values_[edge] = T{};
    changed_.clear();
  }

 private:
  static std::vector<std::vector<T>>& spares() {
    thread_local std::vector<std::vector<T>> arrays;
    return arrays;
  }

  std::vector<T> values_;
  std::vector<Index> changed_;
};

}  // namespace onward
