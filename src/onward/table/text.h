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

// Unicode's caseless form, in which all spellings of a word are equal. Text that is not UTF-8 stays as it is.
std::string fold_case(std::string_view text);

// A name or keyword in lower case and without spaces or punctuation: "Item ID" and item_id are the same.
std::string fold(std::string_view name);

// Whether the text is one of these words, which are ASCII in lower case, in any letter case.
inline bool is_among(std::string_view text, std::initializer_list<std::string_view> words) {
  const auto same = [](char c, char lower) { return (c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c) == lower; };
  return std::any_of(words.begin(), words.end(), [&](std::string_view word) {
    return std::equal(text.begin(), text.end(), word.begin(), word.end(), same);
  });
}

// Whether an id is worth comparing with placeholders, which are short words but for the nil UUID.
inline bool could_be_placeholder(std::string_view id) {
  return id.size() < 16 ? id.empty() || !is_digit(id.back())
                        : id.starts_with("00000000") || id.starts_with("{{");
}

// Whether this is how a database, R, pandas or a spreadsheet writes a missing value, such as NULL or NA.
bool means_missing(std::string_view text);

// The start of a value in quotes, for a message.
std::string excerpt(std::string_view text);

bool is_utf8(std::string_view text);
std::size_t count_line_ends(std::string_view text);

}  // namespace onward::table
