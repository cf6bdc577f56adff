#pragma once

#include <cstddef>

// Input past these limits is refused. docs/tables.md states them for users.
namespace onward::table {

constexpr std::size_t kMaxRowBytes = 64 << 20;
constexpr std::size_t kMaxRowValues = 16 << 20;  // What a few rows may unfold into.
constexpr std::size_t kMaxIdBytes = 4096;
constexpr std::size_t kMaxColumns = 4096;
constexpr std::size_t kMaxNesting = 32;
constexpr std::size_t kMaxNameBytes = 4096;  // Of a JSON key, with those around it.

// Real tables and maps shrink to between a third and a fiftieth. A small file may do better.
constexpr std::size_t kMaxExpansion = 300, kFreeExpansionBytes = 32 << 20;

}  // namespace onward::table
