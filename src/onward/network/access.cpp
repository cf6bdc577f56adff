#include "onward/network/access.h"

#include <algorithm>
#include <array>

#include "onward/table/number.h"
#include "onward/table/text.h"

namespace onward {
namespace {

constexpr std::array<std::pair<std::string_view, Access>, 3> kNames{
    {{"car", kCars}, {"taxi", kTaxis}, {"bus", kBuses}}};

}  // namespace

Access parse_access(std::string_view words) {
  Access access = 0;
  while (!words.empty()) {
    const std::size_t end = std::min(words.find_first_of(" ,;|"), words.size());
    const std::string word = table::fold(words.substr(0, end));
    for (const auto& [name, kind] : kNames) access |= word == name ? kind : 0;
    words.remove_prefix(std::min(end + 1, words.size()));
  }
  return access;
}

std::string format_access(Access access) {
  std::string words;
  for (const auto& [name, kind] : kNames) {
    if ((access & kind) != 0) words.append(words.empty() ? "" : " ").append(name);
  }
  return words;
}

float parse_speed_limit(std::string_view text) {
  constexpr double kKilometresPerMile = 1.609344, kFastest = 400;
  const std::size_t begin = text.find_first_of("0123456789");
  if (begin == std::string_view::npos || (begin > 0 && text[begin - 1] == '-')) return 0;
  text.remove_prefix(begin);
  const std::size_t end = std::min(text.find_first_not_of("0123456789."), text.size());
  const double limit = table::parse_number(text.substr(0, end)).value_or(0) *
                       (table::trim(text.substr(end)).starts_with("mph") ? kKilometresPerMile : 1);
  return limit <= kFastest ? static_cast<float>(limit) : 0;
}

}  // namespace onward
