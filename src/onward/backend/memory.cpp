#include "onward/backend/memory.h"

#include <algorithm>

namespace onward {

std::byte* Arena::bytes(std::size_t count) {
  constexpr std::size_t kCacheLine = 64, kLeastBlock = 1 << 18;
  count = (count / kCacheLine + 1) * kCacheLine;
  if (used_ + count > capacity_) grow(std::max(count, kLeastBlock));
  total_ += count;
  used_ += count;
  return blocks_.back().get() + (used_ - count);
}

void Arena::reset() {
  if (blocks_.size() > 1) {
    blocks_.clear();
    grow(total_ + total_ / 2);
  }
  used_ = total_ = 0;
}

void Arena::grow(std::size_t capacity) {
  capacity_ = used_ = 0;  // Stays usable if the allocation fails.
  blocks_.push_back(allocate_(capacity));
  capacity_ = capacity;
}

}  // namespace onward
