#pragma once

#include <string_view>

#include "onward/table/row_source.h"

namespace onward::table {

// Walks through the records of separated text. A record is a line, or several if a quoted field spans them.
// A quote that is not properly closed spoils its own line only.
class CsvRecords {
 public:
  // A space as the separator stands for any run of spaces.
  CsvRecords(std::string_view text, char separator, std::size_t first_line = 1);

  // Appends the next record's fields to `batch.cells`. Returns false at the end.
  bool next(RowBatch& batch);

  // The line on which that record starts.
  std::size_t line() const { return line_; }
  // Whether it has a quote that is not properly closed.
  bool broken() const { return broken_; }

  // How many bytes at the start of the text are whole records, given that more text follows.
  static std::size_t whole_records(std::string_view text, char separator);

 private:
  void split_by_blocks(std::string_view record, RowBatch& batch) const;
  void split(std::string_view record, bool heed_quotes, RowBatch& batch) const;

  std::string_view rest_;
  char separator_;
  bool has_quotes_, has_apostrophes_, broken_ = false;
  std::size_t line_ = 0, next_line_;
};

}  // namespace onward::table
