#pragma once

#include <memory>

#include "onward/nn/ops.h"
#include "onward/sessions/model/settings.h"

namespace onward::sessions {

// The one source of item vectors, for training, search and export. Nothing else reads its weights.
class ItemEncoder {
 public:
  // Adds its weights to `parameters`, which must outlive it.
  ItemEncoder(const Settings& settings, std::size_t item_count, Parameters& parameters);

  // `bound` is that of the network's other weights.
  void initialise(float bound, std::uint64_t seed);

  // In training: once a step, and each item at most once.
  Var encode(Tape& tape, std::span<const Index> items) const;
  Var encode_all(Tape& tape) const;
  // A search of those vectors, by their dot product with a query. With `unit_length`, each counts as if it
  // had length 1.
  std::unique_ptr<RowIndex> index(bool unit_length) const;

  bool has_unit_vectors() const { return unit_vectors_; }
  bool owns(const Parameter& parameter) const { return &parameter == table_; }
  // Differs between encoders that give other vectors.
  std::uint64_t fingerprint() const;

 private:
  Var scaled(Var rows) const { return unit_vectors_ ? normalise(rows) : rows; }

  const Backend* backend_;
  const Parameter* table_;
  bool unit_vectors_;
};

}  // namespace onward::sessions
