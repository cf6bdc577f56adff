#include "onward/table/text.h"

#include <utf8proc.h>

#include <cstdint>
#include <cstdlib>
#include <memory>

namespace onward::table {

std::string fold_case(std::string_view text) {
  // A search folds a whole catalogue, most of which is ASCII.
  if (std::ranges::all_of(text, [](char c) { return (c & 0x80) == 0; })) {
    std::string lower(text);
    for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    return lower;
  }
  utf8proc_uint8_t* bytes = nullptr;
  const utf8proc_ssize_t size =
      utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &bytes,
                   static_cast<utf8proc_option_t>(UTF8PROC_CASEFOLD | UTF8PROC_COMPOSE | UTF8PROC_COMPAT |
                                                  UTF8PROC_IGNORE));
  const std::unique_ptr<void, decltype(&std::free)> owner(bytes, &std::free);
  return size < 0 ? std::string(text) : std::string(bytes, bytes + size);
}

std::string fold(std::string_view name) {
  std::string folded = fold_case(name);
  std::erase_if(folded, [](char c) { return !(c >= 'a' && c <= 'z') && !is_digit(c) && (c & 0x80) == 0; });
  return folded;
}

bool means_missing(std::string_view text) {
  if (!could_be_placeholder(text)) return false;
  if (text.empty()) return true;
  if (is_digit(text.back())) return text == "00000000-0000-0000-0000-000000000000";
  if (text.starts_with("{{") && text.ends_with("}}")) return true;  // A template that was never filled in.
  return text == "NA" || text == "NaT" ||
         is_among(text, {"n/a",       "#n/a",    "<na>",      "null",    "(null)",  "<null>",
                         "nil",       "<nil>",   "nan",       "none",    "(none)",  "\\n",
                         "undefined", "unknown", "(not set)", "not set", "(other)", "[object object]",
                         "#ref!",     "#value!", "#name?",    "-",       "?"});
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
