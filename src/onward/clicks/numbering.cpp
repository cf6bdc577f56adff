#include "onward/clicks/numbering.h"

#include <limits>
#include <utility>

#include "onward/base/error.h"

namespace onward::clicks {

// The top bits of a hash, so that growing keeps the slots in order and moves them without cache misses.
std::size_t Numbering::home(std::uint64_t head, std::uint32_t tail) const {
  const __uint128_t product =
      static_cast<__uint128_t>(head ^ 0x9e3779b97f4a7c15) * (tail ^ 0xbf58476d1ce4e5b9);
  const auto folded = static_cast<std::uint64_t>(product ^ (product >> 64));
  return (folded * 0x94d049bb133111eb) >> (64 - bits_);
}

inline Index Numbering::add(const Id& id) {
  for (std::size_t at = home(id.head, id.tail);; at = (at + 1) & (slots_.size() - 1)) {
    Slot& slot = slots_[at];
    if (slot.head == id.head && slot.tail == id.tail &&
        (id.tail != kLong || text_at(ids_, slot.number) == id.text)) {
      return slot.number;
    }
    if (slot.tail != 0) continue;
    const Index number = ids_.size();
    slot = {id.head, id.tail, number};
    ids_.add_row(id.text);
    // A small table is kept sparse, which is quicker and costs next to nothing.
    if (ids_.size() > slots_.size() / 8 * (bits_ < 18 ? 2 : 5)) grow();
    return number;
  }
}

void Numbering::add(std::span<const Id> ids, std::vector<Index>& numbers) {
  constexpr std::size_t kAhead = 24;
  constexpr std::size_t kMaxIds = std::numeric_limits<Index>::max();
  if (ids_.size() + ids.size() >= kMaxIds)
    throw InputError("the log has more than {} different ids, the limit", kMaxIds);
  numbers.resize(ids.size());
  for (std::size_t i = 0; i < ids.size(); ++i) {
    if (i + kAhead < ids.size())
      __builtin_prefetch(&slots_[home(ids[i + kAhead].head, ids[i + kAhead].tail)]);
    numbers[i] = add(ids[i]);
  }
}

void Numbering::grow() {
  ++bits_;
  for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
    if (slot.tail == 0) continue;
    std::size_t at = home(slot.head, slot.tail);
    while (slots_[at].tail != 0) at = (at + 1) & (slots_.size() - 1);
    slots_[at] = slot;
  }
}

Texts Numbering::release() && {
  slots_ = std::vector<Slot>();
  return std::move(ids_);
}

}  // namespace onward::clicks
