#pragma once

#include <fmt/format.h>

#include <cmath>
#include <string>

namespace onward::table {

// To one decimal place, for numbers from zero up. Writing it as integers is several times as fast.
inline void append_tenths(std::string& text, float number, const char* if_not_finite = "") {
  if (!std::isfinite(number)) {
    text += if_not_finite;
    return;
  }
  const long long tenths = std::llround(10.0 * number);
  const fmt::format_int whole(tenths / 10);
  (text.append(whole.data(), whole.size()) += '.') += static_cast<char>('0' + tenths % 10);
}

}  // namespace onward::table
