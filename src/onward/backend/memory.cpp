#include "onward/backend/memory.h"

#include <algorithm>

namespace onward {

std::byte* Arena::bytes(std::size_t count) {
  // Pages cost nothing until they are touched, so blocks are generous.
  constexpr std::size_t kCacheLine = 64, kLeastBlock = 1 << 20;
  count = (count / kCacheLine + 1) * kCacheLine;
  if (next_.used > 0 && next_.used + count > blocks_[next_.block].capacity) next_ = {next_.block + 1, 0};
  if (next_.block == blocks_.size()) blocks_.emplace_back();

  Block& block = blocks_[next_.block];
  if (block.capacity < count) {
    const std::size_t before = next_.block > 0 ? blocks_[next_.block - 1].capacity : 0;
    const std::size_t capacity = std::max({kLeastBlock, count + count / 2, 2 * before});
    block = {};
    block = {allocate_(capacity), capacity};
  }
  next_.used += count;
  return block.buffer.get() + (next_.used - count);
}

}  // namespace onward
