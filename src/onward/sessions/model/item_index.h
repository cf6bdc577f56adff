#pragma once

#include <memory>
#include <vector>

#include "onward/backend/backend.h"

namespace onward::sessions {

// A search of item vectors in which some items have a handicap. It stays exact, since those are searched
// apart. They mostly lie together at the end of the table, so few rows are read twice.
class ItemIndex final : public RowIndex {
 public:
  // `storage` holds the vectors, or else they must outlive this. `flags` is empty or marks the items whose
  // scores are lowered, by `handicap` times the length of the query.
  ItemIndex(const Backend& backend, Matrix vectors, Buffer storage, bool unit_rows,
            std::span<const std::uint8_t> flags, float handicap);

  Jagged<Scored> top_k(Matrix queries, std::size_t k, RowFilter filter) const override;

 private:
  // The run of rows from the first to the last item of one sort.
  struct Run {
    Index first = 0, count = 0;
    std::vector<std::uint8_t> members;  // A flag for each of its rows, or empty if all are of the sort.
    std::unique_ptr<RowIndex> index;

    Jagged<Scored> top_k(Matrix queries, std::size_t k, RowFilter filter) const;
  };

  const Backend& backend_;
  Buffer storage_;
  float handicap_;
  Run others_, lowered_;
};

}  // namespace onward::sessions
