#include "onward/table/number.h"

#include <array>
#include <charconv>
#include <cmath>
#include <string>

#include "onward/table/text.h"

namespace onward::table {
namespace {

std::optional<double> parse_plain(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(value)) return std::nullopt;
  return value;
}

bool consume_thousands_mark(std::string_view& text, char decimal) {
  // Also a no-break space, and a narrow one.
  for (const char* mark : {decimal == '.' ? "," : ".", " ", "'", "\xC2\xA0", "\xE2\x80\xAF"}) {
    if (consume(text, mark)) return true;
  }
  return false;
}

std::string_view take_digits(std::string_view& text) {
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  return digits;
}

std::optional<double> parse_with(std::string_view text, char decimal) {
  text = trim(text);
  std::string plain;
  if (consume(text, "-") || consume(text, "\xE2\x88\x92")) plain = "-";  // Also a typographic minus.
  if (plain.empty()) consume(text, "+");
  const std::string_view leading = take_digits(text);
  plain += leading;
  while (consume_thousands_mark(text, decimal)) {
    const std::string_view group = take_digits(text);
    if (leading.empty() || leading.size() > 3 || leading[0] == '0' || group.size() != 3) return std::nullopt;
    plain += group;
  }
  if (consume(text, {&decimal, 1})) plain += '.';
  return parse_plain(plain += text);
}

}  // namespace

DecimalMark decimal_mark_of(std::span<const std::string_view> values) {
  std::size_t points = 0, commas = 0;
  for (const std::string_view value : values.first(std::min<std::size_t>(values.size(), 2000))) {
    if (value.size() > 40 || value.find_first_of(".,") == std::string_view::npos) continue;
    const bool by_point = parse_with(value, '.').has_value(), by_comma = parse_with(value, ',').has_value();
    if (by_point != by_comma) ++(by_point ? points : commas);
  }
  if (points == commas) return DecimalMark::kUnknown;
  return points > commas ? DecimalMark::kPoint : DecimalMark::kComma;
}

std::optional<double> parse_number(std::string_view text, DecimalMark mark) {
  if (mark == DecimalMark::kComma) return parse_with(text, ',');
  if (const auto plain = parse_plain(text)) return plain;
  const auto by_point = parse_with(text, '.');
  if (mark == DecimalMark::kPoint) return by_point;
  const auto by_comma = parse_with(text, ',');
  if (by_point && by_comma && *by_point != *by_comma) return std::nullopt;
  return by_point ? by_point : by_comma;
}

template <class Float>
std::string format_real(Float value) {
  std::array<char, 400> text;
  return {text.data(),
          std::to_chars(text.data(), text.data() + text.size(), value, std::chars_format::fixed).ptr};
}
template std::string format_real(float);
template std::string format_real(double);

}  // namespace onward::table
