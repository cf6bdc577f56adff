#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace onward::table {

enum class DecimalMark { kUnknown, kPoint, kComma };

// What a column's values prove. 1,234 and 1.234 prove nothing.
DecimalMark decimal_mark_of(std::span<const std::string_view> values);

// A finite number, perhaps with marks between thousands. With kUnknown, 1.234 has a decimal point, and
// 1,234 is not read.
std::optional<double> parse_number(std::string_view text, DecimalMark mark = DecimalMark::kUnknown);

// With no exponent and no ".0", since pandas turns a column of whole ids into floats if one is missing.
template <class Float>
std::string format_real(Float value);

}  // namespace onward::table
