#include "onward/table/time_column.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "onward/table/text.h"

namespace onward::table {
namespace {

using Values = std::vector<std::string_view>;
using Patterns = std::vector<std::string>;

constexpr std::string_view kSpreadsheet = "spreadsheet";

const ColumnSpec kDate{"date", {"date event_date", "day"}};

// %a and %b also read full names.
const Patterns kPatterns = {"%d/%m/%Y",    "%m/%d/%Y",       "%d-%m-%Y",      "%m-%d-%Y",     "%d.%m.%Y",
                            "%d/%m/%y",    "%m/%d/%y",       "%d-%m-%y",      "%m-%d-%y",     "%d.%m.%y",
                            "%d %b %Y",    "%d-%b-%Y",       "%d-%b-%y",      "%d/%b/%Y",     "%b %d, %Y",
                            "%b %d %Y",    "%Y-%b-%d",       "%Y%m%d",        "%a, %d %b %Y", "%a, %b %d, %Y",
                            "%a %b %d %Y", "%a %b %d %T %Y", "%Y%m%dT%H%M%S", "%Y%m%d%H%M%S", "%Y%m%d%H%M"};

// A pattern that was not asked for must give a likely date, and %m takes one digit as well as two.
std::optional<Time> parse_likely(std::string_view text, const std::string& pattern) {
  if (pattern.starts_with("%Y%m")) {
    const std::size_t digits = pattern.ends_with("%d%H%M%S") ? 14 : pattern.ends_with("%d%H%M") ? 12 : 8;
    if (std::min(text.find_first_not_of("0123456789"), text.size()) != digits) return std::nullopt;
  }
  static const std::vector<TimePattern> prepared(kPatterns.begin(), kPatterns.end());
  const auto time = prepared[std::ranges::find(kPatterns, pattern) - kPatterns.begin()].parse(text);
  return time && *time >= 0 && *time < 130 * 365 * kDay ? time : std::nullopt;
}

Values first_values(const Table& table, const Column& column) {
  Values values = table.sample(column);
  std::erase_if(values, means_missing);
  values.resize(std::min<std::size_t>(values.size(), 200));
  return values;
}

template <class Parse>
std::size_t count_readable(const Values& values, const Parse& parse) {
  return std::count_if(values.begin(), values.end(), [&](auto value) { return parse(value).has_value(); });
}

// Those that read the most values, if that is no fewer than the standard spellings read.
Patterns best_patterns(const Values& values) {
  if (2 * count_readable(values, parse_iso_time) > values.size()) return {};
  std::size_t most = std::max<std::size_t>(count_readable(values, parse_time), 1);
  Patterns best;
  for (const std::string& pattern : kPatterns) {
    const std::size_t count =
        count_readable(values, [&](auto value) { return parse_likely(value, pattern); });
    if (count > most) best.clear();
    if (count >= most) best.push_back(pattern);
    most = std::max(most, count);
  }
  return best;
}

// Looks through the whole table for a date that only one of two patterns reads.
std::string settle(const Table& table, const Column& column, const Patterns& rivals,
                   std::string_view example) {
  struct Settled {
    std::string pattern;
  };
  try {
    if (std::optional<Table> again = table.reopen()) {
      again->set_tolerance({SIZE_MAX});
      again->for_each_row([&](const Row& row) {
        const bool first = parse_likely(row.text(column), rivals[0]).has_value();
        if (first != parse_likely(row.text(column), rivals[1]).has_value())
          throw Settled{rivals[first ? 0 : 1]};
      });
    }
  } catch (const Settled& settled) {
    return settled.pattern;
  }
  throw InputError("{}: {} {} could have the day or the month first; say which with --time-format {} or {}",
                   table.name(), column.name, excerpt(example), rivals[0], rivals[1]);
}

// A spreadsheet shows 1709285400123 as 1.70929E+12, and saves it so.
void refuse_rounded(const Table& table, const Column& column, const Values& values) {
  const auto is_rounded = [&](std::string_view value) {
    return value.find_first_of("eE") < 9 && parse_number(value, column.decimal_mark).value_or(0) >= 1e9;
  };
  if (values.empty() || !std::all_of(values.begin(), values.end(), is_rounded)) return;
  throw InputError(
      "{}: {} {} has lost its last digits, as happens in a spreadsheet; export the times in full",
      table.name(), column.name, excerpt(values[0]));
}

// A number in the unit that the format names.
std::optional<Time> parse_count(std::string_view text, std::string_view format, DecimalMark mark) {
  const auto count = parse_number(text, mark);
  if (!count) return std::nullopt;
  double milliseconds = *count;
  if (format == kSpreadsheet) {
    constexpr double kDayOf1970 = 25569;
    milliseconds = std::round((*count - kDayOf1970) * 86'400'000);
  } else if (format == "seconds") {
    milliseconds *= 1000;
  } else if (format != "milliseconds") {
    return std::nullopt;
  }
  if (std::abs(milliseconds) > 9e12) return std::nullopt;
  return std::llround(milliseconds * 1e3) * 1000;
}

// A spreadsheet counts days, and 45352.4 is a morning in 2024. It could also be seconds since midnight.
bool holds_spreadsheet_days(const Table& table, const Column& column, const Values& values) {
  const auto is_day = [&](std::string_view value) {
    const double number = parse_number(value, column.decimal_mark).value_or(0);
    return number >= 36526 && number < 51136;  // From 2000 to 2040.
  };
  if (values.empty() || !std::all_of(values.begin(), values.end(), is_day)) return false;
  const auto too_fine_for_seconds = [](std::string_view value) { return value.size() > 12; };
  if (fold(column.name).find("date") != std::string::npos ||
      std::any_of(values.begin(), values.end(), too_fine_for_seconds))
    return true;
  throw InputError(
      "{}: {} {} could be a spreadsheet's date or seconds; say which with --time-format {} or seconds",
      table.name(), column.name, excerpt(values[0]), kSpreadsheet);
}

std::string detect_format(const Table& table, const Column& column, const Values& values) {
  refuse_rounded(table, column, values);
  if (holds_spreadsheet_days(table, column, values)) return std::string(kSpreadsheet);
  const Patterns best = best_patterns(values);
  if (best.empty()) return {};
  return best.size() == 1 ? best[0] : settle(table, column, best, values[0]);
}

}  // namespace

ColumnSpec wanted_time(const std::string& given) {
  ColumnSpec time{
      "time",
      {"timestamp time ts datetime event_time event_timestamp event_ts event_datetime",
       "time_utc timestamp_utc timestamp_ms time_ms ts_ms timestamp_us timestamp_ns unix_time epoch",
       "click_time click_timestamp occurred_at recorded_at invoice_date order_date", "created_at"},
      "--time",
      given};
  time.names.insert(time.names.end(), kDate.names.begin(), kDate.names.end());
  return time;
}

bool holds_dates(const Table& table, const Column& column) {
  const Values values = first_values(table, column);
  const auto is_date = [](std::string_view value) {
    const auto reads = [&](const std::string& pattern) { return parse_likely(value, pattern).has_value(); };
    return !parse_number(value) &&
           (parse_iso_time(value) || std::any_of(kPatterns.begin(), kPatterns.end(), reads));
  };
  return 2 * std::count_if(values.begin(), values.end(), is_date) > std::ssize(values);
}

TimeColumn::TimeColumn(const Table& table, Column column, std::string format, const std::string& zone)
    : column_(std::move(column)), format_(std::move(format)) {
  if (!zone.empty() && zone != "UTC") zone_.emplace(zone);
  Values values = first_values(table, column_);
  if (2 * count_readable(values, parse_clock) > values.size()) {
    clock_ = std::exchange(column_, table.require(kDate));
    values = first_values(table, column_);
  }
  if (is_stored()) return;
  if (format_.empty()) format_ = detect_format(table, column_, values);
  if (format_.find('%') != std::string::npos) {
    pattern_.emplace(format_);
  } else if (!format_.empty() && !parse_count("0", format_, DecimalMark::kPoint)) {
    throw InputError("--time-format {} is not a pattern such as %d/%m/%Y, nor seconds, milliseconds or {}",
                     excerpt(format_), kSpreadsheet);
  }
}

Time TimeColumn::parse(std::string_view text) const {
  if (format_.empty()) return read_standard_time(text, column_.decimal_mark);
  const auto time = pattern_ ? pattern_->parse(text) : parse_count(text, format_, column_.decimal_mark);
  return time ? *time : parse_iso_time(text).value_or(kNotATime);
}

Time TimeColumn::operator()(const Row& row) const {
  Time time = is_stored() ? row.stored_time(column_) : parse(trim(row.text(column_)));
  if (time == kNotATime) {
    row.reject(column_, format_.empty()
                            ? "is not a time; write it like 2024-03-01 09:30:00+01:00, or give --time-format"
                            : "is not a time of the form " + format_ + "; see --time-format");
  }
  if (clock_) {
    const auto clock = parse_clock(trim(row.text(*clock_)));
    if (!clock) row.reject(*clock_, "is not a time of day");
    time += *clock;
  }
  return zone_ && is_local(row) ? zone_->from_clocks(time) : time;
}

// Counts since 1970 are in UTC, but a spreadsheet's days are not.
bool TimeColumn::is_local(const Row& row) const {
  if (clock_) return !has_offset(row.text(*clock_));
  if (is_stored()) return column_.type == CellType::kLocalTime;
  const std::string_view text = trim(row.text(column_));
  if (!pattern_ && parse_number(text, column_.decimal_mark)) return format_ == kSpreadsheet;
  return !has_offset(text) && format_.find("%s") == std::string::npos;
}

std::string TimeColumn::name() const { return clock_ ? column_.name + " and " + clock_->name : column_.name; }

}  // namespace onward::table
