#include "onward/backend/memory.h"

#include <algorithm>
#include <bit>

#include "onward/backend/address.h"

namespace onward {

std::size_t padded_rows(std::size_t rows) {
  const std::size_t step = std::max<std::size_t>(std::bit_floor(rows) / 4, 128);
  return (rows + step - 1) / step * step;
}

std::byte* Arena::bytes(std::size_t count) {
  if (placement_ == Placement::kPacked) return take(count);
  if (requests_ == places_.size()) places_.emplace_back();
  std::span<std::byte>& place = places_[requests_++];
  // A place that is outgrown is given up. Since places grow by half, that wastes at most twice what is used.
  if (const std::size_t roomy = count + count / 2 + 1; place.size() <= count) place = {take(roomy), roomy};
  return place.data();
}

Matrix Arena::matrix(std::size_t rows, std::size_t cols) {
  const std::size_t room = placement_ == Placement::kPacked ? rows : padded_rows(rows);
  return Address::matrix(bytes(room * cols * sizeof(float)), rows, cols, room);
}

void Arena::reset() {
  if (placement_ == Placement::kPacked) next_ = {};
  requests_ = 0;
}

std::byte* Arena::take(std::size_t count) {
  const bool packed = placement_ == Placement::kPacked;
  // A cache line of a CPU, or what a GPU's library of products likes best.
  const std::size_t alignment = packed ? 64 : 256;
  count = (count / alignment + 1) * alignment;
  if (next_.used > 0 && next_.used + count > blocks_[next_.block].capacity) next_ = {next_.block + 1, 0};
  if (next_.block == blocks_.size()) blocks_.emplace_back();

  Block& block = blocks_[next_.block];
  if (block.capacity < count) {
    // A CPU's pages cost nothing until they are touched, so its blocks are generous.
    constexpr std::size_t kLeastBlock = 1 << 20, kGpuBlock = 32 << 20;
    const std::size_t before = next_.block > 0 ? blocks_[next_.block - 1].capacity : 0;
    const std::size_t capacity =
        packed ? std::max({kLeastBlock, count + count / 2, 2 * before}) : std::max(count, kGpuBlock);
    block = {};
    block = {allocate_(capacity), capacity};
  }
  next_.used += count;
  return block.buffer.get() + (next_.used - count);
}

}  // namespace onward
