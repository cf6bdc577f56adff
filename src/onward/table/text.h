#pragma once

#include <algorithm>
#include <string>
#include <string_view>

namespace onward::table {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n' || c == '\0'; }

constexpr std::string_view trim(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

// Removes `prefix` if the text starts with it.
constexpr bool consume(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

// Removes and returns the text before the first `end`, which goes too.
inline std::string_view take_until(std::string_view& text, char end) {
  const std::string_view piece = text.substr(0, text.find(end));
  text.remove_prefix(std::min(piece.size() + 1, text.size()));
  return piece;
}

// A name or keyword in lower case and without spaces or punctuation: "Item ID" and item_id are the same.
std::string fold(std::string_view name);

// Whether this is how a database, R, pandas or a spreadsheet writes a missing value, such as NULL or NA.
bool means_missing(std::string_view text);

// The start of a value in quotes, for a message.
std::string excerpt(std::string_view text);

bool is_utf8(std::string_view text);
std::size_t count_line_ends(std::string_view text);

}  // namespace onward::table
