#include "onward/table/time.h"

#include <cctz/time_zone.h>

#include <bit>
#include <chrono>
#include <cmath>
#include <cstring>

#include "onward/base/error.h"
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
Time parse_zone(std::string_view text) {
  if (take(text, 'Z') || take(text, 'z') || consume(text, "UTC") || consume(text, "GMT")) skip_spaces(text);
  if (text.empty() || is_among(text, {"[utc]", "[gmt]", "[etc/utc]"})) return 0;
  const int sign = take(text, '-') ? -1 : take(text, '+') ? 1 : 0;
  int hours = 0, minutes = 0;
  if (sign == 0 || !take_number(text, 1, 2, hours) || hours > 18) return kNotATime;
  take(text, ':');
  take_number(text, 0, 2, minutes);
  // The zone's name may follow its offset: +01:00[Europe/Paris], +0100 CET.
  if (minutes > 59 || !(text.empty() || text[0] == '[' || text[0] == ' ')) return kNotATime;
  return sign * (hours * kHour + minutes * kMinute);
}

[[gnu::always_inline]] inline Time start_of_day(int year, unsigned month, unsigned day) {
  const chrono::year_month_day date{chrono::year(year), chrono::month(month), chrono::day(day)};
  if (!date.ok() || year < 1678 || year > 2261) return kNotATime;
  return chrono::sys_days(date).time_since_epoch().count() * kDay;
}

Time sum(Time a, Time b) { return a != kNotATime && b != kNotATime ? a + b : kNotATime; }

std::optional<Time> if_time(Time time) { return time != kNotATime ? std::optional(time) : std::nullopt; }

Time read_clock(std::string_view text);

// What follows a date.
Time parse_rest_of_day(std::string_view text) {
  if (text.empty()) return 0;
  if (!take(text, 'T') && !take(text, 't') && !take(text, ':') && !take(text, '_')) {
    if (is_digit(text[0])) return kNotATime;
    take(text, ' ');
    if (!text.empty() && is_digit(text[0])) return read_clock(text);
    take(text, ',');
    skip_spaces(text);
    consume(text, "at ");
  }
  return read_clock(text);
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
// seconds. Nanoseconds start in 1992, since smaller counts are the ticks of .NET or Windows.
Time epoch_unit(double count) {
  if (count < 9e9) return kSecond;
  if (count >= 1e11 && count < 9e12) return kSecond / 1000;
  if (count >= 1e14 && count < 9e15) return kSecond / 1'000'000;
  return count >= 7e17 && count < 9e18 ? 1 : 0;
}

// .NET counts ticks of 100 ns from the year 1.
Time from_ticks(std::uint64_t ticks) {
  constexpr std::uint64_t k1970 = 621'355'968'000'000'000, k2060 = 649'757'376'000'000'000;
  return ticks >= k1970 && ticks < k2060 ? static_cast<Time>((ticks - k1970) * 100) : kNotATime;
}

// Read by hand, like counts since 1970, since these are nearly all times and a pattern takes ten times as
// long.
Time read_iso_time(std::string_view text) {
  int year = 0, month = 0, day = 0;
  if (!take_number(text, 4, 4, year) || text.empty()) return kNotATime;
  const char mark = text[0];
  const bool is_date = (mark == '-' || mark == '/' || mark == '.') && take(text, mark) &&
                       take_number(text, 1, 2, month) && take(text, mark) && take_number(text, 1, 2, day);
  return is_date ? sum(start_of_day(year, month, day), parse_rest_of_day(text)) : kNotATime;
}

Time read_epoch_time(std::string_view text, DecimalMark mark) {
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
  if (const Time time = from_ticks(whole); time != kNotATime && digits == text.size()) return time;
  const auto count = parse_number(text, mark);
  const Time unit = count ? epoch_unit(std::abs(*count)) : 0;
  if (!count || unit == 0) return kNotATime;
  return std::llround(static_cast<long double>(*count) * unit);
}

Time read_clock(std::string_view text) {
  int hour = 0, minute = 0, second = 0;
  if (!take_number(text, 1, 2, hour) || !take(text, ':') || !take_number(text, 2, 2, minute))
    return kNotATime;
  Time fraction = 0;
  if (take(text, ':')) {
    if (!take_number(text, 2, 2, second)) return kNotATime;
    if (take(text, '.') || take(text, ',')) fraction = take_fraction(text, kSecond);
  }
  const auto since_midnight = [&] { return hour * kHour + minute * kMinute + second * kSecond + fraction; };
  if (minute > 59 || second > 60 || since_midnight() > kDay + kSecond) return kNotATime;
  if (text.empty() || text == "Z") return since_midnight();
  skip_spaces(text);
  const bool morning = consume(text, "AM") || consume(text, "am") || consume(text, "a.m.");
  if (morning || consume(text, "PM") || consume(text, "pm") || consume(text, "p.m.")) {
    if (hour > 12) return kNotATime;
    hour = hour % 12 + (morning ? 0 : 12);
    skip_spaces(text);
  }
  const Time zone = parse_zone(text);
  return zone != kNotATime ? since_midnight() - zone : kNotATime;
}

// cctz reads fractions only when asked, lets a year take all digits, and knows no flags such as in %-d.
std::string for_cctz(std::string_view pattern, std::string_view zone_name) {
  std::string format;
  while (!pattern.empty()) {
    if (consume(pattern, ".%f")) {
      if (!format.ends_with("%E*S")) format += ".%E*f";
      continue;
    }
    format += pattern[0];
    if (!take(pattern, '%')) {
      pattern.remove_prefix(1);
      continue;
    }
    if (!take(pattern, '-')) take(pattern, ':');
    if (take(pattern, 'Z')) {
      format.replace(format.size() - 1, 1, zone_name);
      continue;
    }
    format += take(pattern, 'Y')                         ? "E4Y"
              : take(pattern, 'S')                       ? "E*S"
              : take(pattern, 'T') || take(pattern, 'X') ? "H:%M:%E*S"
              : take(pattern, 'f')                       ? "E*f"
              : take(pattern, 'z')                       ? "Ez"
              : take(pattern, '%')                       ? "%"
                                                         : "";
  }
  return format;
}

// Where a time of day starts: at one or two digits before a colon.
std::size_t start_of_clock(std::string_view text) {
  for (std::size_t colon = text.find(':'); colon != text.npos; colon = text.find(':', colon + 1)) {
    std::size_t start = colon;
    while (start > 0 && is_digit(text[start - 1])) --start;
    if (colon - start == 1 || colon - start == 2) return start;
  }
  return text.size();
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

Time read_standard_time(std::string_view text, DecimalMark mark) {
  const Time time = text.size() > 4 && !is_digit(text[4]) ? read_iso_time(text) : kNotATime;
  return time != kNotATime ? time : read_epoch_time(text, mark);
}

std::optional<Time> parse_time(std::string_view text) {
  return if_time(read_standard_time(trim(text), DecimalMark::kUnknown));
}
std::optional<Time> parse_iso_time(std::string_view text) { return if_time(read_iso_time(text)); }
std::optional<Time> parse_clock(std::string_view text) { return if_time(read_clock(text)); }

bool is_recent_time(std::string_view text) {
  const auto time = parse_time(text);
  return time && *time >= start_of_day(2000, 1, 1) && *time < start_of_day(2040, 1, 1);
}

TimePattern::TimePattern(const std::string& pattern) {
  // cctz passes over a zone's name, so only those that it may pass over are let through.
  const std::string format = for_cctz(pattern, "UTC");
  formats_ = {format};
  if (pattern.find("%Z") != std::string::npos)
    formats_.insert(formats_.end(), {for_cctz(pattern, "GMT"), for_cctz(pattern, "%Ez")});

  // What the pattern writes shows what it holds, whichever fields it does that with.
  const auto write = [&](Time time) {
    return cctz::format(format, chrono::sys_seconds(chrono::seconds(time / kSecond)), cctz::utc_time_zone());
  };
  const Time afternoon = *parse_iso_time("2024-11-23 15:47:58");
  const std::string sample = write(afternoon);
  has_clock_ = sample != write(afternoon + kHour);
  if (has_clock_ && sample == write(afternoon - 12 * kHour))
    throw InputError("--time-format {} cannot tell morning from afternoon; use %H, or add %p",
                     excerpt(pattern));
  if (sample != write(afternoon - kDay) && sample == write(afternoon - 31 * kDay))
    throw InputError("--time-format {} has no month, which is %m; %M is the minute", excerpt(pattern));
  if (const auto read = parse_whole(sample); !read || write(*read) != sample)
    throw InputError("--time-format {} has a field that cannot be read; use the year, month and day",
                     excerpt(pattern));
  if (!has_clock_) return;
  for (const char* zone : {" %Ez", " UTC", " GMT"}) formats_.push_back(format + zone);
}

std::optional<Time> TimePattern::parse_whole(std::string_view text) const {
  const std::string input(text);
  for (const std::string& format : formats_) {
    // Wide enough for any year, so that one out of range is refused and does not wrap around.
    cctz::time_point<chrono::duration<long double, std::nano>> moment;
    if (!cctz::parse(format, input, cctz::utc_time_zone(), &moment)) continue;
    const long double time = moment.time_since_epoch().count();
    if (std::abs(time) < 9.2e18L) return std::llround(time);
  }
  return std::nullopt;
}

std::optional<Time> TimePattern::parse(std::string_view text) const {
  const std::size_t clock = has_clock_ ? text.size() : start_of_clock(text);
  if (clock == text.size()) return parse_whole(text);
  std::string_view date = trim(text.substr(0, clock));
  if (date.ends_with(" at")) date.remove_suffix(3);
  date = date.substr(0, date.find_last_not_of("Tt:_, \xC2\xA0\xE2\x80\xAF") + 1);
  return if_time(sum(parse_whole(date).value_or(kNotATime), read_clock(text.substr(clock))));
}

}  // namespace onward::table
