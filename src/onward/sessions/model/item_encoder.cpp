#include "onward/sessions/model/item_encoder.h"

#include "onward/base/hash.h"

namespace onward::sessions {

ItemEncoder::ItemEncoder(const Settings& settings, std::size_t item_count, Parameters& parameters)
    : backend_(&parameters.backend()),
      table_(parameters.add("embedding", item_count, settings.dim)),
      unit_vectors_(settings.cosine_scale > 0) {}

// Only the direction of a unit vector counts, so a shorter one learns faster at the same rate.
void ItemEncoder::initialise(float bound, std::uint64_t seed) {
  fill_uniform(*table_, unit_vectors_ ? bound * 0.2f : bound, seed);
}

Var ItemEncoder::encode(Tape& tape, std::span<const Index> items) const {
  return scaled(tape.lookup(table_, items));
}

// Plain vectors are the parameter itself, and no copy, which lets Adam take a softmax's gradient as factors.
Var ItemEncoder::encode_all(Tape& tape) const { return scaled(tape.use(table_)); }

// The search scales rows as it reads them, so a large table is not held twice.
std::unique_ptr<RowIndex> ItemEncoder::index(bool unit_length) const {
  return backend_->search->index(table_->value, unit_length || unit_vectors_);
}

std::uint64_t ItemEncoder::fingerprint() const { return hash_of(table_->value.values()); }

}  // namespace onward::sessions
