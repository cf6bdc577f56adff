#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <type_traits>

#include "onward/base/json.h"

// What the writer and the reader of model files agree on. docs/model-file.md describes the format.
namespace onward::store {

inline constexpr const char* kFormat = "onward";
// The version that is written. All earlier ones are read.
inline constexpr int kVersion = 4;

// What a tensor of T holds: records are stored as their bytes.
template <class T>
using Stored = std::conditional_t<std::is_class_v<T>, std::uint8_t, T>;

// The safetensors name of an element type.
template <class T>
std::string dtype_of() {
  static_assert(std::is_arithmetic_v<T>);
  const char* kind = std::is_floating_point_v<T> ? "F" : std::is_signed_v<T> && sizeof(T) > 1 ? "I" : "U";
  return kind + std::to_string(8 * sizeof(T));
}

std::string checksum_of(std::span<const std::byte> bytes);

// The checksum of a header, less the entry that holds it. Other tools reorder keys, so their order is
// ignored.
std::string checksum_of_header(const Json& header);

}  // namespace onward::store
