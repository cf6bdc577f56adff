#include "onward/base/vocabulary.h"

#include <bit>
#include <utility>

#include "onward/base/hash.h"

namespace onward {

Vocabulary::Vocabulary(Texts distinct_ids) : ids_(std::move(distinct_ids)) { rebuild(size()); }

Index Vocabulary::add(std::string_view id) {
  const std::uint32_t hash = hash_of(id);
  Slot& slot = slots_[slot_of(id, hash)];
  if (slot.index != Slot::kEmpty) return slot.index;
  slot = {hash, static_cast<Index>(size())};
  ids_.add_row(id);
  if (2 * size() > slots_.size()) rebuild(size());
  return size() - 1;
}

std::optional<Index> Vocabulary::find(std::string_view id) const {
  const Index index = slots_[slot_of(id, hash_of(id))].index;
  return index == Slot::kEmpty ? std::nullopt : std::optional(index);
}

std::size_t Vocabulary::slot_of(std::string_view id, std::uint32_t hash) const {
  const std::size_t mask = slots_.size() - 1;
  for (std::size_t at = hash & mask;; at = (at + 1) & mask) {
    const Slot& slot = slots_[at];
    if (slot.index == Slot::kEmpty || (slot.hash == hash && (*this)[slot.index] == id)) return at;
  }
}

void Vocabulary::rebuild(std::size_t capacity) {
  slots_.assign(std::bit_ceil(2 * capacity + 16), Slot{});
  for (Index index = 0; index < size(); ++index) {
    const std::uint32_t hash = hash_of((*this)[index]);
    slots_[slot_of((*this)[index], hash)] = {hash, index};
  }
}

}  // namespace onward
