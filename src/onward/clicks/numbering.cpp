#include "onward/clicks/numbering.h"

#include <limits>
#include <utility>

#include "onward/base/error.h"
#include "onward/clicks/huge_pages.h"

namespace onward::clicks {

namespace {

// The top bits of a hash, so that growing keeps the slots in order and moves them without cache misses.
std::size_t home(std::uint64_t head, std::uint32_t tail, int bits) {
  const __uint128_t product =
      static_cast<__uint128_t>(head ^ 0x9e3779b97f4a7c15) * (tail ^ 0xbf58476d1ce4e5b9);
  const auto folded = static_cast<std::uint64_t>(product ^ (product >> 64));
  return (folded * 0x94d049bb133111eb) >> (64 - bits);
}

}  // namespace

void Numbering::add(std::span<const Id> ids, std::vector<Index>& numbers) {
  constexpr std::size_t kAhead = 32;
  constexpr std::size_t kMaxIds = std::numeric_limits<Index>::max();
  if (ids_.size() + ids.size() >= kMaxIds) {
    throw InputError("the log has more than {} different ids, the limit", kMaxIds);
  }
  // A small table is kept sparse, which is quicker and costs next to nothing.
  while (ids_.size() + ids.size() > slots_.size() / 4 * (bits_ < 17 ? 1 : 3)) grow();
  numbers.resize(ids.size());
  Slot* const slots = slots_.data();
  const std::size_t mask = slots_.size() - 1;
  const int bits = bits_;
  for (std::size_t i = 0; i < ids.size(); ++i) {
    if (i + kAhead < ids.size()) {
      const std::size_t ahead = home(ids[i + kAhead].head, ids[i + kAhead].tail, bits);
      __builtin_prefetch(slots + ahead);
      __builtin_prefetch(slots + ((ahead + 3) & mask));  // A probe often runs into the next cache line.
    }
    const Id& id = ids[i];
    const auto holds_id = [&](const Slot& slot) { return slot.head == id.head && slot.tail == id.tail; };
    std::size_t at = home(id.head, id.tail, bits);
    while (!holds_id(slots[at]) && slots[at].tail != 0) at = (at + 1) & mask;
    if (slots[at].tail == 0) {
      slots[at] = {id.head, id.tail, static_cast<Index>(ids_.size())};
      ids_.add_row(id.text);
    }
    numbers[i] = slots[at].number;
  }
}

void Numbering::grow() {
  ++bits_;
  const std::vector<Slot> old = std::exchange(slots_, {});
  resize_huge(slots_, 2 * old.size());
  // Room for all that these slots will hold, which spares the ids many copies.
  reserve_huge(ids_.values,
               std::min<std::size_t>(ids_.values.size() / (ids_.size() + 1), 64) * slots_.size());
  reserve_huge(ids_.offsets, slots_.size());
  for (const Slot& slot : old) {
    if (slot.tail == 0) continue;
    std::size_t at = home(slot.head, slot.tail, bits_);
    while (slots_[at].tail != 0) at = (at + 1) & (slots_.size() - 1);
    slots_[at] = slot;
  }
}

Texts Numbering::release() && {
  slots_ = std::vector<Slot>();
  return std::move(ids_);
}

}  // namespace onward::clicks
