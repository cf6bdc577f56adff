#pragma once

#include <string>

#include "onward/table/row_source.h"
#include "onward/table/text.h"

namespace onward::table {

// What the text formats share: cutting a stream into pieces of whole rows.
class TextSource : public RowSource {
 public:
  explicit TextSource(TextStream text) : text_(std::move(text)) {}

  const std::vector<std::string>& columns() const final { return columns_; }
  bool fetch(RowBatch& batch) final;

 protected:
  // How many bytes at the start of the text are whole rows.
  virtual std::size_t whole_rows(std::string_view text) const { return text.rfind('\n') + 1; }

  // Calls `body(text, number)` for each line that is not blank.
  template <class Body>
  static void for_each_line(std::string_view text, std::size_t number, const Body& body) {
    for (; !text.empty(); ++number) {
      if (const std::string_view line = trim(take_until(text, '\n')); !line.empty()) body(line, number);
    }
  }

  TextStream text_;
  std::vector<std::string> columns_;

 private:
  std::string unfinished_;
  std::size_t next_line_ = 1;
};

}  // namespace onward::table
