#include "onward/table/time.h"

#include <fmt/core.h>

#include <bit>
#include <chrono>
#include <clocale>
#include <cmath>
#include <cstring>
#include <ctime>

#include "onward/table/text.h"

namespace onward::table {
namespace {

namespace chrono = std::chrono;

// Takes from `least` to `most` digits.
[[gnu::always_inline]] inline bool take_number(std::string_view& text, std::size_t least, std::size_t most,
                                               int& value) {
  std::size_t length = 0;
  for (value = 0; length < std::min(most, text.size()) && is_digit(text[length]); ++length) {
    value = 10 * value + (text[length] - '0');
  }
  text.remove_prefix(length);
  return length >= least;
}

bool take(std::string_view& text, char c) {
  if (!text.starts_with(c)) return false;
  text.remove_prefix(1);
  return true;
}

// The digits after a decimal mark, as a part of `unit`.
Time take_fraction(std::string_view& text, Time unit) {
  Time fraction = 0;
  for (; !text.empty() && is_digit(text[0]); text.remove_prefix(1))
    fraction += (text[0] - '0') * (unit /= 10);
  return fraction;
}

void skip_spaces(std::string_view& text) {
  // Also the no-break spaces of web pages, and of times that browsers format.
  while (take(text, ' ') || consume(text, "\xC2\xA0") || consume(text, "\xE2\x80\xAF")) continue;
}

// How far ahead of UTC. Names such as CST are not read, as they stand for several zones.
std::optional<Time> parse_zone(std::string_view text) {
  if (take(text, 'Z') || take(text, 'z') || consume(text, "UTC") || consume(text, "GMT")) skip_spaces(text);
  if (text.empty()) return 0;
  const int sign = take(text, '-') ? -1 : take(text, '+') ? 1 : 0;
  int hours = 0, minutes = 0;
  if (sign == 0 || !take_number(text, 1, 2, hours) || hours > 18) return std::nullopt;
  take(text, ':');
  take_number(text, 0, 2, minutes);
  // The zone's name may follow its offset: +01:00[Europe/Paris], +0100 CET.
  if (minutes > 59 || !(text.empty() || text[0] == '[' || text[0] == ' ')) return std::nullopt;
  return sign * (hours * kHour + minutes * kMinute);
}

std::optional<Time> start_of_day(int year, unsigned month, unsigned day) {
  const chrono::year_month_day date{chrono::year(year), chrono::month(month), chrono::day(day)};
  if (!date.ok() || year < 1678 || year > 2261) return std::nullopt;
  return chrono::sys_days(date).time_since_epoch().count() * kDay;
}

std::optional<Time> sum(std::optional<Time> a, std::optional<Time> b) {
  return a && b ? std::optional(*a + *b) : std::nullopt;
}

// What follows a date.
std::optional<Time> parse_rest_of_day(std::string_view text) {
  if (text.empty()) return 0;
  if (!take(text, 'T') && !take(text, 't') && !take(text, ':') && !take(text, '_')) {
    if (is_digit(text[0])) return std::nullopt;
    take(text, ' ');
    if (!text.empty() && is_digit(text[0])) return parse_clock(text);
    take(text, ',');
    skip_spaces(text);
    consume(text, "at ");
  }
  return parse_clock(text);
}

// Reads the text's first eight bytes at once, if all are digits.
bool parse_eight_digits(std::string_view text, std::uint64_t& value) {
  constexpr std::uint64_t kOnes = 0x0101010101010101;
  std::uint64_t lanes = 0;
  if (text.size() < sizeof lanes || std::endian::native != std::endian::little) return false;
  std::memcpy(&lanes, text.data(), sizeof lanes);
  lanes ^= kOnes * '0';
  if (((lanes | (lanes + kOnes * 6)) & kOnes * 0xF0) != 0) return false;
  lanes = (lanes * 10 + (lanes >> 8)) & 0x00FF00FF00FF00FF;
  lanes = (lanes * 100 + (lanes >> 16)) & 0x0000FFFF0000FFFF;
  value = (lanes * 10'000 + (lanes >> 32)) & 0xFFFFFFFF;
  return true;
}

// The unit of a count since 1970, by the dates that it would give: 1973 to 2255, or any up to then in
// seconds.
Time epoch_unit(double count) {
  if (count < 9e9) return kSecond;
  if (count >= 1e11 && count < 9e12) return kSecond / 1000;
  if (count >= 1e14 && count < 9e15) return kSecond / 1'000'000;
  return count >= 1e17 && count < 9e18 ? 1 : 0;
}

}  // namespace

std::string format_time(Time time) {
  const chrono::sys_time<chrono::nanoseconds> moment{chrono::nanoseconds(time)};
  const auto midnight = chrono::floor<chrono::days>(moment);
  const chrono::year_month_day date(midnight);
  const chrono::hh_mm_ss clock(moment - midnight);
  // A split writes one for each click, and fmt's padded fields take longer than all the rest of its work.
  std::string text = "0000-00-00T00:00:00.000000000";
  const auto put = [&](std::size_t end, std::uint32_t number) {
    for (; number > 0; number /= 10) text[--end] = static_cast<char>('0' + number % 10);
  };
  put(4, static_cast<int>(date.year()));
  put(7, static_cast<unsigned>(date.month()));
  put(10, static_cast<unsigned>(date.day()));
  put(13, clock.hours().count());
  put(16, clock.minutes().count());
  put(19, clock.seconds().count());
  put(29, clock.subseconds().count());
  text.erase(text.find_last_not_of('0') + 1);
  if (text.back() == '.') text.pop_back();
  return text += 'Z';
}

std::optional<Time> parse_time(std::string_view text) {
  text = trim(text);
  const auto time = parse_iso_time(text);
  return time ? time : parse_epoch_time(text);
}

bool is_recent_time(std::string_view text) {
  const auto time = parse_time(text);
  return time && *time >= start_of_day(2000, 1, 1) && *time < start_of_day(2040, 1, 1);
}

// Read by hand, like counts since 1970, since these are nearly all times and strptime takes ten times as
// long.
std::optional<Time> parse_iso_time(std::string_view text) {
  int year = 0, month = 0, day = 0;
  if (!take_number(text, 4, 4, year) || text.empty()) return std::nullopt;
  const char mark = text[0];
  const bool is_date = (mark == '-' || mark == '/' || mark == '.') && take(text, mark) &&
                       take_number(text, 1, 2, month) && take(text, mark) && take_number(text, 1, 2, day);
  return is_date ? sum(start_of_day(year, month, day), parse_rest_of_day(text)) : std::nullopt;
}

std::optional<Time> parse_epoch_time(std::string_view text, DecimalMark mark) {
  // Whole digits, since a double cannot tell nanoseconds apart.
  std::uint64_t whole = 0;
  std::size_t digits = parse_eight_digits(text, whole) ? 8 : 0;
  for (; digits < std::min<std::size_t>(text.size(), 19) && is_digit(text[digits]); ++digits)
    whole = 10 * whole + (text[digits] - '0');
  std::string_view rest = text.substr(digits);
  if (const Time unit = epoch_unit(whole); digits > 0 && unit > 0) {
    if (rest.empty()) return whole * unit;
    const Time fraction = take(rest, mark == DecimalMark::kComma ? ',' : '.') ? take_fraction(rest, unit) : 0;
    if (rest.empty()) return whole * unit + fraction;
  }
  const auto count = parse_number(text, mark);
  const Time unit = count ? epoch_unit(std::abs(*count)) : 0;
  if (!count || unit == 0) return std::nullopt;
  return std::llround(static_cast<long double>(*count) * unit);
}

std::optional<Time> parse_clock(std::string_view text) {
  int hour = 0, minute = 0, second = 0;
  if (!take_number(text, 1, 2, hour) || !take(text, ':') || !take_number(text, 2, 2, minute))
    return std::nullopt;
  Time fraction = 0;
  if (take(text, ':')) {
    if (!take_number(text, 2, 2, second)) return std::nullopt;
    if (take(text, '.') || take(text, ',')) fraction = take_fraction(text, kSecond);
  }
  const auto since_midnight = [&] { return hour * kHour + minute * kMinute + second * kSecond + fraction; };
  if (minute > 59 || second > 60 || since_midnight() > kDay + kSecond) return std::nullopt;
  if (text.empty() || text == "Z") return since_midnight();
  skip_spaces(text);
  const bool morning = consume(text, "AM") || consume(text, "am") || consume(text, "a.m.");
  if (morning || consume(text, "PM") || consume(text, "pm") || consume(text, "p.m.")) {
    if (hour > 12) return std::nullopt;
    hour = hour % 12 + (morning ? 0 : 12);
    skip_spaces(text);
  }
  const auto zone = parse_zone(text);
  return zone ? std::optional(since_midnight() - *zone) : std::nullopt;
}

std::optional<Time> parse_time_as(std::string_view text, const std::string& pattern) {
  static const locale_t english = newlocale(LC_TIME_MASK, "C", nullptr);
  const std::string terminated(text);
  std::tm parts{};
  parts.tm_mday = 1;
  const char* end = strptime_l(terminated.c_str(), pattern.c_str(), &parts, english);
  if (end == nullptr) return std::nullopt;
  std::string_view rest = text.substr(end - terminated.c_str());
  const auto day = start_of_day(parts.tm_year + 1900, parts.tm_mon + 1, parts.tm_mday);
  if (pattern.find("%H") == std::string::npos && pattern.find("%I") == std::string::npos &&
      pattern.find("%T") == std::string::npos) {
    return sum(day, parse_rest_of_day(rest));
  }
  const Time fraction = take(rest, '.') ? take_fraction(rest, kSecond) : 0;
  skip_spaces(rest);
  const auto zone = parse_zone(rest);
  if (!zone) return std::nullopt;
  const Time clock =
      parts.tm_hour * kHour + parts.tm_min * kMinute + (parts.tm_sec - parts.tm_gmtoff) * kSecond;
  return sum(day, clock + fraction - *zone);
}

}  // namespace onward::table
