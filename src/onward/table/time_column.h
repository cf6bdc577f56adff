#pragma once

#include <optional>
#include <string>

#include "onward/table/table.h"
#include "onward/table/time_zone.h"

namespace onward::table {

// A time column by its usual names, or by what the user gave with --time. Add names of your own to it.
ColumnSpec wanted_time(const std::string& given = {});

// Whether the column's first values are dates, in any spelling but a bare number.
bool holds_dates(const Table& table, const Column& column);

// Reads the times of a column in the spelling that its first values have.
class TimeColumn {
 public:
  // `format` is the user's --time-format, if any: a strftime pattern, or "seconds", "milliseconds" or
  // "spreadsheet". Without it, dates such as 01/02/2024 are refused unless some day in the file is past the
  // 12th. Times of day take their date from a date column. Call it before any rows are read.
  // Dates with no offset are on the clocks of `zone`, if that is named, and otherwise in UTC.
  TimeColumn(const Table& table, Column column, std::string format = {}, const std::string& zone = {});

  // Throws BadRow if the cell holds no time.
  Time operator()(const Row& row) const;

  // Whether the time is read from this column.
  bool reads(const Column& column) const {
    return column.position == column_.position || (clock_ && column.position == clock_->position);
  }

  // The column's name, or the two names.
  std::string name() const;

 private:
  Time parse(std::string_view text) const;
  bool is_stored() const { return column_.type == CellType::kTime || column_.type == CellType::kLocalTime; }
  bool is_local(const Row& row) const;

  Column column_;
  std::optional<Column> clock_;         // If set, column_ holds the date alone.
  std::string format_;                  // Empty for ISO 8601 and counts since 1970.
  std::optional<TimePattern> pattern_;  // If the format is one.
  std::optional<TimeZone> zone_;
};

}  // namespace onward::table
