#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "onward/table/number.h"

namespace onward::table {

// Nanoseconds since 1970 in UTC, which reach from the year 1678 to 2261.
using Time = std::int64_t;

constexpr Time kSecond = 1'000'000'000, kMinute = 60 * kSecond, kHour = 60 * kMinute, kDay = 24 * kHour;

constexpr double to_seconds(Time time) { return static_cast<double>(time) / kSecond; }

// ISO 8601 in UTC with as many decimals as it needs, such as 2024-03-01T09:30:00.25Z.
std::string format_time(Time time);

// ISO 8601, seconds to nanoseconds since 1970, or .NET ticks. With no offset it is UTC.
std::optional<Time> parse_time(std::string_view text);

// The same for every row of a table, where handing back an optional would take as long as reading it.
constexpr Time kNotATime = INT64_MIN;
Time read_standard_time(std::string_view text, DecimalMark mark);

// Whether the text would be a time in this century's first 40 years, which few ids and amounts are.
bool is_recent_time(std::string_view text);

// Each of these reads one spelling.
std::optional<Time> parse_iso_time(std::string_view text);
// A time of day with an optional offset: 9:30, 09:30:00.25+01:00, 9:30 PM.
std::optional<Time> parse_clock(std::string_view text);
// The spelling that a strftime pattern gives. A time of day may follow a date, and an offset a time of day.
class TimePattern {
 public:
  // Refuses a pattern that could only be read wrongly, such as %I without %p.
  explicit TimePattern(const std::string& pattern);

  std::optional<Time> parse(std::string_view text) const;

 private:
  std::optional<Time> parse_whole(std::string_view text) const;

  std::vector<std::string> formats_;  // As cctz takes them.
  bool has_clock_ = false;
};

}  // namespace onward::table
