#pragma once

#include <cstddef>

// Input past these limits is refused. docs/tables.md states them for users.
namespace onward::table {

constexpr std::size_t kMaxRowBytes = 64 << 20;
constexpr std::size_t kMaxRowValues = 16 << 20;  // What one line of nested JSON may unfold into.
constexpr std::size_t kMaxIdBytes = 4096;
constexpr std::size_t kMaxColumns = 4096;
constexpr std::size_t kMaxNesting = 32;

}  // namespace onward::table
