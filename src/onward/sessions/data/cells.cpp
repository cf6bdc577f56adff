#include "onward/sessions/data/cells.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "onward/table/text.h"

namespace onward::sessions {
namespace {

using table::is_digit;
using table::trim;

constexpr std::string_view kPathStep = " > ";
// Each level repeats those above it, so a deeper path would cost the square of its length.
constexpr std::size_t kMostLevels = 12;

bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c & 0x80) != 0; }

// Removes the quoted text at the start of `rest`, and returns what it says.
std::string take_quoted(std::string_view& rest) {
  std::size_t end = 1;
  while (end < rest.size() && rest[end] != rest[0]) end += rest[end] == '\\' ? 2 : 1;
  const std::string_view quoted = rest.substr(0, end + 1), inside = quoted.substr(1, end - 1);
  rest.remove_prefix(quoted.size());
  if (inside.find('\\') == inside.npos) return std::string(inside);
  const auto unescaped = nlohmann::json::parse(quoted, nullptr, false);
  return unescaped.is_string() ? unescaped.get<std::string>() : std::string(inside);
}

// What parts the levels of a path in folded case, if it is one. 1/2 inch and St. Ives are none.
std::string_view path_separator(std::string_view name) {
  for (const std::string_view separator : {"->", ">", "»", "›", "::"}) {
    if (name.find(separator) != name.npos) return separator;
  }
  const auto beside = [&](std::size_t at) {
    return is_letter(name[at - 1]) + (at + 1 < name.size() && is_letter(name[at + 1]));
  };
  if (const std::size_t at = name.find('/', 1); at != name.npos && (beside(at) > 0 || name[at - 1] == ' '))
    return "/";
  const std::size_t dot = name.find('.', 1);
  return dot != name.npos && beside(dot) == 2 && name.find(' ') == name.npos ? "." : "";
}

// In bytes, for the first character of UTF-8 text.
std::size_t character_length(std::string_view text) {
  std::size_t length = 1;
  while (length < text.size() && (text[length] & 0xC0) == 0x80) ++length;
  return length;
}

enum class Script { kNone, kSpaced, kUnspaced };

Script script_of(std::string_view character) {
  const auto between = [&](std::string_view first, std::string_view last) {
    return character >= first && character <= last;
  };
  if (character.size() == 1)
    return is_letter(character[0]) || is_digit(character[0]) ? Script::kSpaced : Script::kNone;
  if (between("\u00a0", "\u00bf") || between("\u2000", "\u303f")) return Script::kNone;  // Punctuation.
  // Thai and Lao; kana and Chinese characters.
  return between("\u0e00", "\u0eff") || between("\u3040", "\u9fff") ? Script::kUnspaced : Script::kSpaced;
}

void for_each_pair(std::string_view run, const VisitText& visit) {
  do {
    const std::size_t first = character_length(run);
    visit(run.substr(0, first + character_length(run.substr(first))));
    run.remove_prefix(first);
  } while (character_length(run) < run.size());
}

// From the first digit, or the sign or point before it, to the last digit.
std::string_view digits_of(std::string_view cell) {
  if (cell.starts_with('#')) return {};  // A spreadsheet's error, such as #DIV/0!
  std::size_t first = cell.find_first_of("0123456789");
  if (first == cell.npos) return "";
  if (first > 0 && cell[first - 1] == '.' && (first == 1 || cell[first - 2] == '$')) --first;
  if (first > 0 && cell[first - 1] == '-') --first;
  return cell.substr(first, cell.find_last_of("0123456789") + 1 - first);
}

}  // namespace

std::string with_bars(std::string_view cell) {
  if (!(cell.starts_with('[') && cell.ends_with(']')) && !(cell.starts_with('{') && cell.ends_with('}')))
    return std::string(cell);
  std::string joined;
  while (!(cell = trim(cell)).empty()) {
    std::string value;
    if (cell[0] == '"' || cell[0] == '\'') {
      value = take_quoted(cell);
    } else {
      const std::size_t length = std::min(cell.find_first_of("[]{},"), cell.size());
      value = trim(cell.substr(0, length));
      cell.remove_prefix(std::max<std::size_t>(length, 1));
    }
    if (value.empty() || value == "null") continue;
    if (!joined.empty()) joined += '|';
    joined += value;
  }
  return joined;
}

void for_each_value(std::string_view cell, std::string_view separators, const VisitText& visit) {
  while (!cell.empty()) {
    const std::string_view value = cell.substr(0, cell.find_first_of(separators));
    cell.remove_prefix(std::min(value.size() + 1, cell.size()));
    if (!table::means_missing(trim(value))) visit(trim(value));
  }
}

std::string category_name(std::string_view category) {
  std::string folded = table::fold_case(trim(category));
  const std::string_view separator = path_separator(folded);
  if (separator.empty()) return folded;
  std::string name;
  for (std::string_view rest = folded; !rest.empty();) {
    const std::string_view level = rest.substr(0, rest.find(separator));
    rest.remove_prefix(std::min(level.size() + separator.size(), rest.size()));
    if (!trim(level).empty()) name.append(name.empty() ? "" : kPathStep).append(trim(level));
  }
  return name;
}

void for_each_ancestor(std::string_view category, bool levels, const VisitText& visit) {
  const std::string whole = category_name(category);
  const std::string_view name = whole;
  for (std::size_t begin = 0, depth = 1; begin < name.size(); ++depth) {
    const std::size_t end =
        depth < kMostLevels ? std::min(name.find(kPathStep, begin), name.size()) : name.size();
    visit(name.substr(0, end));
    if (levels && begin > 0) visit(name.substr(begin, end - begin));
    begin = end + kPathStep.size();
  }
}

void for_each_word(std::string_view text, const VisitText& visit) {
  const std::string folded = table::fold_case(text);
  for (std::string_view rest = folded; !rest.empty();) {
    const auto character = [&](std::size_t at) { return rest.substr(at, character_length(rest.substr(at))); };
    const Script script = script_of(character(0));
    std::size_t end = character(0).size();
    while (end < rest.size() && script_of(character(end)) == script) end += character(end).size();
    if (script == Script::kSpaced) visit(rest.substr(0, end));
    if (script == Script::kUnspaced) for_each_pair(rest.substr(0, end), visit);
    rest.remove_prefix(end);
  }
}

Amounts::Amounts(const Texts& column) {
  std::vector<std::string_view> sample = sample_of(column);
  std::ranges::transform(sample, sample.begin(), digits_of);
  mark_ = table::decimal_mark_of(sample);
  if (mark_ == table::DecimalMark::kUnknown) mark_ = table::DecimalMark::kPoint;
}

std::optional<double> Amounts::read(std::string_view cell) const {
  // A model's column may have cells from several tables, each with its own decimal mark.
  const std::string_view digits = digits_of(cell);
  return table::parse_number(digits, mark_).or_else([&] { return table::parse_number(digits); });
}

std::vector<std::string_view> sample_of(const Texts& column) {
  constexpr std::size_t kSize = 2000;
  std::vector<std::string_view> sample;
  // The first value of each stretch, so that a column that is mostly empty still shows its values.
  const std::size_t stretch = column.size() / kSize + 1;
  for (std::size_t row = 0; row < column.size(); ++row) {
    if (table::means_missing(text_at(column, row))) continue;
    sample.push_back(text_at(column, row));
    row += stretch - 1 - row % stretch;
  }
  return sample;
}

}  // namespace onward::sessions
