#pragma once

#include <any>
#include <memory>
#include <memory_resource>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "onward/table/bad_rows.h"
#include "onward/table/source.h"
#include "onward/table/text_stream.h"
#include "onward/table/wanted.h"

namespace onward::table {

// Why a row cannot be used.
struct Problem {
  std::size_t line;
  std::string cause;
};

// What a column's cells hold. Those that are not text have the bytes of a float or double, or of a Time.
// A local time is one that names no zone, and is stored as if it were in UTC.
enum class CellType { kText, kReal, kTime, kLocalTime };

// Consecutive rows, a few thousand at a time.
struct RowBatch {
  // Set by RowSource::fetch.
  std::string raw;
  std::any piece;  // In place of `raw`, from a source that is not text.
  std::size_t first_line = 1;
  const char* unit = "line";  // What messages call the things that are numbered.

  // Set by RowSource::split.
  std::vector<std::string_view> cells;  // Row after row, one for each column.
  std::vector<std::size_t> lines;       // Where each row starts.
  std::size_t skipped = 0;              // What did not become a row.
  std::vector<Problem> problems;        // The first few of those.
  bool all_utf8 = true;

  // A copy that lasts until clear_rows(), for a cell that is not in `raw` letter for letter.
  std::string_view keep(std::string_view text) {
    char* copy = static_cast<char*>(kept.allocate(text.size() + 1, 1));
    return {copy, text.copy(copy, text.size())};
  }

  void skip(std::size_t line, std::string_view cause) {
    if (++skipped <= BadRows::kMaxExamples) problems.push_back({line, std::string(cause)});
  }

  void clear_rows() {
    cells.clear();
    lines.clear();
    skipped = 0;
    problems.clear();
    kept.release();
  }

  std::pmr::monotonic_buffer_resource kept;
};

// One format of table. Table does the rest, so a new format needs only this.
class RowSource {
 public:
  virtual ~RowSource() = default;

  // The columns' names, which are empty if the table has no header.
  virtual const std::vector<std::string>& columns() const = 0;

  virtual CellType type(std::size_t /*column*/) const { return CellType::kText; }

  // Takes the next piece of input, or returns false at the end. Runs on one thread at a time.
  virtual bool fetch(RowBatch& batch) = 0;

  // Turns that piece into rows. Runs on several threads at once.
  virtual void split(RowBatch& batch) const = 0;
};

bool is_json(std::string_view head);

// `wanted` helps to tell the header from titles above it, and which nested list holds the rows.
std::unique_ptr<RowSource> csv_source(TextStream text, std::span<const ColumnSpec> wanted);
std::unique_ptr<RowSource> json_lines_source(TextStream text, std::span<const ColumnSpec> wanted);
std::unique_ptr<RowSource> arrow_source(const Source& source, std::span<const ColumnSpec> wanted);

// Each line that is not blank, as a row of one cell.
std::unique_ptr<RowSource> line_source(TextStream text);

}  // namespace onward::table
