#include "onward/table/text.h"

#include <array>
#include <cstdint>

namespace onward::table {

std::string fold(std::string_view name) {
  constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
  std::string folded;
  while (!name.empty()) {
    if (consume(name, kNoBreakSpace)) continue;
    const char c = name.front();
    name.remove_prefix(1);
    if (c >= 'A' && c <= 'Z') folded += static_cast<char>(c - 'A' + 'a');
    if ((c >= 'a' && c <= 'z') || is_digit(c) || (c & 0x80) != 0) folded += c;
  }
  return folded;
}

bool means_missing(std::string_view text) {
  static constexpr std::array<std::string_view, 13> kSpellings = {
      "NA",  "N/A", "n/a",  "#N/A", "<NA>",      "NULL",     "null",
      "NaN", "nan", "None", "\\N",  "undefined", "(not set)"};
  if (text.empty()) return true;
  return !is_digit(text.back()) && std::find(kSpellings.begin(), kSpellings.end(), text) != kSpellings.end();
}

std::string excerpt(std::string_view text) {
  std::size_t length = std::min<std::size_t>(text.size(), 60);
  while (length > 0 && length < text.size() && (text[length] & 0xC0) == 0x80) --length;  // Whole characters.
  std::string shown(text.substr(0, length));
  // A message must itself be UTF-8, and ends at a NUL.
  const bool valid = is_utf8(shown);
  std::replace_if(
      shown.begin(), shown.end(), [&](char c) { return c == 0 || (!valid && (c & 0x80) != 0); }, '?');
  return '"' + shown + (length < text.size() ? "...\"" : "\"");
}

std::size_t count_line_ends(std::string_view text) {
  // Steps of a fixed size with a narrow sum are vectorised at -O2, where std::count is not.
  constexpr std::size_t kStep = 128;
  std::size_t count = 0;
  for (; text.size() >= kStep; text.remove_prefix(kStep)) {
    std::uint8_t in_step = 0;
    for (std::size_t i = 0; i < kStep; ++i) in_step += text[i] == '\n' ? 1 : 0;
    count += in_step;
  }
  return count + std::count(text.begin(), text.end(), '\n');
}

}  // namespace onward::table
