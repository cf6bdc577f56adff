#include <set>

#include "onward/base/error.h"
#include "onward/base/vocabulary.h"
#include "onward/table/csv_layout.h"
#include "onward/table/csv_records.h"
#include "onward/table/limits.h"
#include "onward/table/text_source.h"

namespace onward::table {
namespace {

class CsvSource : public TextSource {
 public:
  CsvSource(TextStream text, std::span<const ColumnSpec> wanted)
      : TextSource(std::move(text)), wanted_(wanted.begin(), wanted.end()) {
    CsvLayout layout = detect_layout(text_.head(), wanted);
    separator_ = layout.separator;
    has_header_ = layout.header_line > 0;
    first_row_line_ = layout.first_row_line;
    columns_ = std::move(layout.columns);
    if (columns_.size() > kMaxColumns) {
      throw InputError("{} has more than {} columns, the limit; export fewer", text_.name(), kMaxColumns);
    }
    // A separator at the end of the header announces no column that rows must have.
    least_fields_ = columns_.size();
    while (has_header_ && least_fields_ > 1 && columns_[least_fields_ - 1].empty()) --least_fields_;
    for (const std::string& column : columns_) known_names_.add(fold(column));
    for (const ColumnSpec& one : wanted) {
      for (std::string_view names : one.names) {
        while (!names.empty()) known_names_.add(fold(take_until(names, ' ')));
      }
    }
  }

  void split(RowBatch& batch) const override {
    batch.all_utf8 = is_utf8(batch.raw);
    CsvRecords records(batch.raw, separator_, batch.first_line);
    for (std::size_t start = 0; records.next(batch); start = batch.lines.size() * columns_.size()) {
      const std::span<const std::string_view> fields = std::span(batch.cells).subspan(start);
      if (records.line() < first_row_line_ || all_empty(fields) || repeats_header(fields, records.line())) {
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

  // Files joined with cat keep their headers, and their byte-order marks. Refuses a header that differs.
  bool repeats_header(std::span<const std::string_view> fields, std::size_t line) const {
    if (!has_header_) return false;
    if (fields.size() == columns_.size() && fields.back() == columns_.back() &&
        std::equal(fields.begin() + 1, fields.end(), columns_.begin() + 1))
      return true;
    if (!names_columns(fields)) return false;
    const std::vector<std::string> names(fields.begin(), fields.end());
    const auto agree = [&](const ColumnSpec& one) { return one.matches(names) == one.matches(columns_); };
    const auto has_moved = [&](const std::string& name) {
      const auto old = std::ranges::find(columns_, fold(name), fold);
      return !name.empty() && old != columns_.end() && old - columns_.begin() != &name - names.data();
    };
    if (std::ranges::all_of(wanted_, agree) && std::ranges::none_of(names, has_moved)) return true;
    throw InputError(
        "{}, line {}: a second header starts with {} and has other columns, or another order; give the parts "
        "as separate files",
        text_.name(), line, excerpt(fields[0]));
  }

  // Whether half of the fields are different names that a header could have.
  bool names_columns(std::span<const std::string_view> fields) const {
    // Nearly every row shows at a glance that it is none.
    const auto has_number = [](std::string_view field) { return !field.empty() && is_digit(field[0]); };
    const auto is_numbered = [](std::string_view field) { return !field.empty() && is_digit(field.back()); };
    if (std::ranges::any_of(fields, has_number) ||
        2 * std::ranges::count_if(fields, is_numbered) >= std::ssize(fields))
      return false;
    std::set<Index> names;
    for (const std::string_view field : fields) {
      if (const auto name = known_names_.find(fold(field)); name && !field.empty()) names.insert(*name);
    }
    return names.size() > 1 && 2 * names.size() >= fields.size();
  }

  // Short rows are filled up to the width of the header.
  void check_unfolding(const RowBatch& batch, std::size_t line) const {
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

  std::vector<ColumnSpec> wanted_;
  Vocabulary known_names_;
  char separator_;
  bool has_header_;
  std::size_t first_row_line_, least_fields_;
};

}  // namespace

std::unique_ptr<RowSource> csv_source(TextStream text, std::span<const ColumnSpec> wanted) {
  return std::make_unique<CsvSource>(std::move(text), wanted);
}

}  // namespace onward::table
