#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "onward/base/error.h"
#include "onward/table/limits.h"
#include "onward/table/number.h"
#include "onward/table/row_source.h"
#include "onward/table/text.h"
#include "onward/table/time.h"

namespace onward::table {

struct Column {
  std::size_t position = 0;  // From 0.
  std::string name;          // As the file has it, or "column 3".
  DecimalMark decimal_mark = DecimalMark::kUnknown;
  CellType type = CellType::kText;
  std::uint64_t name_hash = 0;
};

// Thrown while a row is being read, it skips that row. Table counts it, and adds the file and the line.
class BadRow : public InputError {
 public:
  using InputError::InputError;
};

// One row of a table. Its text is valid during the callback that receives it.
class Row {
 public:
  Row(const std::string& file, RowBatch& batch, std::size_t index, std::size_t width)
      : file_(file), batch_(batch), cells_(batch.cells.data() + index * width), line_(batch.lines[index]) {}

  std::size_t line() const { return line_; }
  // "FILE, line N".
  std::string place() const;

  // The cell without its quotes, or else without spaces around it. May be empty.
  std::string_view text(const Column& column) const {
    const std::string_view cell = cells_[column.position];
    if (column.type != CellType::kText) return spell(column);
    if (!batch_.all_utf8) check_utf8(column, cell);
    return cell;
  }

  // Whether text() would return it.
  bool is_readable(const Column& column) const {
    return batch_.all_utf8 || column.type != CellType::kText || is_utf8(cells_[column.position]);
  }

  // These throw BadRow for a cell that is empty or not of their kind.
  std::string_view id(const Column& column) const {
    const std::string_view cell = text(column);
    check_id(column, cell);
    return cell;
  }
  void check_id(const Column& column, std::string_view cell) const {
    if (cell.empty() || cell.size() > kMaxIdBytes) reject_id(column, cell);
    if (column.type == CellType::kReal) check_digits(column);
  }
  double number(const Column& column) const;

  // The cell of a column of CellType::kTime, or kNotATime if it is empty.
  Time stored_time(const Column& column) const;

  // A hash of these cells under their columns' names, in whatever order a file has them.
  std::uint64_t fingerprint(std::span<const Column> columns) const;

  // Replaces `ids` with those of a list, which may be empty: a b c, a,b,c, [1, 2], ["a b", "c"] or {a,b}.
  void list(const Column& column, std::vector<std::string_view>& ids) const;

  // Throws a BadRow that names the column and its value, and then `why`: "is not a colour".
  [[noreturn]] void reject(const Column& column, std::string_view why) const;

  // Throws a BadRow if `id`, a part of the cell, is longer than an id may be.
  void check_length(const Column& column, std::string_view id) const {
    if (id.size() > kMaxIdBytes) reject_id(column, id);
  }

 private:
  std::string_view spell(const Column& column) const;
  void check_digits(const Column& column) const;
  void check_utf8(const Column& column, std::string_view cell) const;
  [[noreturn]] void reject_id(const Column& column, std::string_view id) const;

  const std::string& file_;
  RowBatch& batch_;
  const std::string_view* cells_;
  std::size_t line_;
};

}  // namespace onward::table
