#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <span>

namespace onward {

// XXH3, which is the same on every machine and so may be stored in files.
std::uint64_t hash_bytes(std::span<const std::byte> bytes, std::uint64_t seed = 0);

template <class Contiguous>
std::uint64_t hash_of(const Contiguous& values, std::uint64_t seed = 0) {
  return hash_bytes(std::as_bytes(std::span(std::data(values), std::size(values))), seed);
}

}  // namespace onward
