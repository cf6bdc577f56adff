#pragma once

#include <memory>
#include <string_view>

#include "onward/clicks/log.h"
#include "onward/table/text_stream.h"

namespace onward::clicks {

// Reads the files of a log in one of its two forms.
class Reader {
 public:
  virtual ~Reader() = default;
  virtual void read(table::TextStream text) = 0;
  // A data frame or Parquet, which always has columns.
  virtual void read_arrow(const table::Source& source) = 0;
  // Fills in the log but for its items, and returns their ids by the numbers that the sessions hold.
  virtual Texts finish(Log& log) = 0;
};

std::unique_ptr<Reader> line_reader(const LogOptions& options);
std::unique_ptr<Reader> event_reader(const LogOptions& options);

// Whether the file has a session a line rather than an event a row. Refuses one that could be either.
bool holds_lines(const table::TextStream& text, const LogOptions& options);

// Removes the comments and blank lines at the start, and returns how many there were.
std::size_t skip_comments(std::string_view& head);

// What parts the ids of a line besides spaces and tabs: a comma, say, or else a space.
char separator_of_ids(std::string_view head);

inline table::Tolerance tolerance_of(const LogOptions& options) {
  return {options.max_bad_rows, "--max-bad-rows"};
}

}  // namespace onward::clicks
