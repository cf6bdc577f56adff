#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <vector>

#include "onward/base/hash.h"
#include "onward/base/vocabulary.h"

namespace onward::clicks {

// Numbers ids as Vocabulary does, but in bulk. With millions of ids each look-up misses the cache, so this
// fetches ahead, and compares only what the table itself holds: a short id's bytes, or 95 bits of hash.
// The odds that two of a billion long ids share those are about 1 in 10^11.
class Numbering {
 public:
  // An id made ready for look-up, which any thread can do. Its text must last until it is added.
  struct Id {
    explicit Id(std::string_view id);

    std::string_view text;
    std::uint64_t head = 0;  // The first bytes of a short id, or a hash of a long one.
    std::uint32_t tail = 0;  // The last three bytes and the length of a short id, or more hash and kLong.
  };

  // Replaces `numbers` with those of the ids.
  void add(std::span<const Id> ids, std::vector<Index>& numbers);

  // The ids by their numbers.
  Texts release() &&;

 private:
  static constexpr std::size_t kMaxShort = 11;
  static constexpr std::uint32_t kLong = 1U << 31;

  struct Slot {
    std::uint64_t head = 0;
    std::uint32_t tail = 0;  // 0 in an empty slot.
    Index number = 0;
  };

  void grow();

  Texts ids_;
  int bits_ = 10;
  std::vector<Slot> slots_ = std::vector<Slot>(std::size_t{1} << bits_);
};

inline Numbering::Id::Id(std::string_view id) : text(id) {
  const std::size_t size = id.size();
  if (size > kMaxShort) {
    head = hash_of(id);
    tail = hash_of(id, 1) | kLong;
    return;
  }
  // Overlapping loads of a fixed size cover every byte, and are much quicker than copying `size` of them.
  const auto word = [&](std::size_t at) {
    std::uint32_t value = 0;
    std::memcpy(&value, id.data() + at, sizeof value);
    return std::uint64_t{value};
  };
  const auto byte = [&](std::size_t at) { return std::uint32_t{static_cast<unsigned char>(id[at])}; };
  if (size >= 4) head = word(0) | word(std::min<std::size_t>(size - 4, 4)) << 32;
  if (size > 0)
    tail = byte(size - 1) | byte(size - std::min<std::size_t>(size, 2)) << 8 |
           byte(size - std::min<std::size_t>(size, 3)) << 16;
  tail |= (size + 1) << 24;
}

}  // namespace onward::clicks
