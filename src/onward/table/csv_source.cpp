#include "onward/base/error.h"
#include "onward/table/csv_layout.h"
#include "onward/table/csv_records.h"
#include "onward/table/limits.h"
#include "onward/table/text_source.h"

namespace onward::table {
namespace {

class CsvSource : public TextSource {
 public:
  CsvSource(TextStream text, std::span<const Wanted> wanted) : TextSource(std::move(text)) {
    CsvLayout layout = detect_layout(text_.head(), wanted);
    separator_ = layout.separator;
    header_line_ = layout.header_line;
    columns_ = std::move(layout.columns);
    if (columns_.size() > kMaxColumns) {
      throw InputError("{} has more than {} columns, the limit; export fewer", text_.name(), kMaxColumns);
    }
    // A separator at the end of the header announces no column that rows must have.
    least_fields_ = columns_.size();
    while (header_line_ > 0 && least_fields_ > 1 && columns_[least_fields_ - 1].empty()) --least_fields_;
  }

  void split(Batch& batch) const override {
    batch.all_utf8 = is_utf8(batch.raw);
    CsvRecords records(batch.raw, separator_, batch.first_line);
    for (std::size_t start = 0; records.next(batch); start = batch.lines.size() * columns_.size()) {
      const std::span<const std::string_view> fields = std::span(batch.cells).subspan(start);
      if (records.line() <= header_line_ || all_empty(fields) || repeats_header(fields)) {
        batch.cells.resize(start);
      } else if (records.broken()) {
        batch.skip(records.line(),
                   "a quote is not closed at the end of its field; write a quote inside a field twice");
        batch.cells.resize(start);
      } else if (fits(fields)) {
        batch.cells.resize(start + columns_.size());
        batch.lines.push_back(records.line());
        check_unfolding(batch, records.line());
      } else {
        batch.skip(records.line(), misfit(fields));
        batch.cells.resize(start);
      }
    }
  }

 private:
  std::size_t whole_rows(std::string_view text) const override {
    return CsvRecords::whole_records(text, separator_);
  }

  static bool all_empty(std::span<const std::string_view> fields) {
    return std::all_of(fields.begin(), fields.end(), [](std::string_view field) { return field.empty(); });
  }

  // Files joined with cat keep their headers, and their byte-order marks.
  bool repeats_header(std::span<const std::string_view> fields) const {
    return header_line_ > 0 && fields.size() == columns_.size() && fields.back() == columns_.back() &&
           std::equal(fields.begin() + 1, fields.end(), columns_.begin() + 1);
  }

  // Short rows are filled up to the width of the header.
  void check_unfolding(const Batch& batch, std::size_t line) const {
    if (batch.cells.size() <= std::max(kMaxRowValues, 2 * batch.raw.size())) return;
    throw InputError(
        "{}, line {}: the rows unfold into more than {} values, the limit; remove the separators at the end "
        "of the header",
        text_.name(), line, kMaxRowValues);
  }

  bool fits(std::span<const std::string_view> fields) const {
    if (fields.size() <= columns_.size()) return fields.size() >= least_fields_;
    return all_empty(fields.subspan(columns_.size()));
  }

  std::string misfit(std::span<const std::string_view> fields) const {
    return fmt::format("the row starting {} has {} field{}, not {}; {}", excerpt(fields[0]), fields.size(),
                       fields.size() == 1 ? "" : "s", columns_.size(),
                       fields.size() < columns_.size()
                           ? "it may be cut off"
                           : "put quotes around a value that holds the separator");
  }

  char separator_;
  std::size_t header_line_, least_fields_;
};

}  // namespace

std::unique_ptr<RowSource> csv_source(TextStream text, std::span<const Wanted> wanted) {
  return std::make_unique<CsvSource>(std::move(text), wanted);
}

}  // namespace onward::table
