#include "onward/table/table.h"

#include <filesystem>
#include <numeric>

#include "onward/base/hash.h"
#include "onward/table/text.h"

namespace onward::table {
namespace {

std::unique_ptr<RowBatch> first_batch(RowSource& source) {
  auto batch = std::make_unique<RowBatch>();
  while (batch->lines.empty() && batch->problems.empty() && source.fetch(*batch)) source.split(*batch);
  return batch;
}

}  // namespace

Table::Table(const Source& source, const std::vector<ColumnSpec>& wanted)
    : Table(source.is_arrow() ? from_arrow(source, wanted) : Table(TextStream(source.path()), wanted)) {}

Table Table::from_arrow(const Source& source, const std::vector<ColumnSpec>& wanted) {
  Table table(source.name(), arrow_source(source, wanted));
  table.reopen_ = [source, wanted] { return from_arrow(source, wanted); };
  return table;
}

Table::Table(TextStream text, const std::vector<ColumnSpec>& wanted) : name_(text.name()) {
  if (trim(text.head()).empty()) throw InputError("{} is empty", name_);
  if (std::error_code absent; text.path() != "-" && std::filesystem::is_regular_file(text.path(), absent)) {
    reopen_ = [path = text.path(), wanted] { return Table(path, wanted); };
  }
  const auto open = is_json(text.head()) ? json_lines_source : csv_source;
  source_ = open(std::move(text), wanted);
  first_ = first_batch(*source_);
}

Table::Table(std::string name, std::unique_ptr<RowSource> source)
    : name_(std::move(name)), source_(std::move(source)), first_(first_batch(*source_)) {}

std::optional<Column> Table::find(const ColumnSpec& wanted) const {
  const std::vector<std::size_t> found = wanted.matches(column_names());
  if (found.size() > 1) {
    throw InputError("{}: the {} could be in any of {}; {}", name_, wanted.meaning, list_columns(found),
                     wanted.option.empty() ? "keep only one of them"
                                           : "choose one with " + wanted.option + ", by name or position");
  }
  if (found.size() == 1) return column(found[0]);
  if (wanted.given.empty()) return std::nullopt;
  const auto position = wanted.given_position();
  if (!position || *position >= column_names().size()) refuse_missing(wanted);
  return column(*position);
}

Column Table::require(const ColumnSpec& wanted) const {
  if (auto found = find(wanted)) return *found;
  refuse_missing(wanted);
}

Column Table::column(std::size_t position) const {
  const std::string& name = column_names().at(position);
  Column found{position, name.empty() || !is_utf8(name) ? fmt::format("column {}", position + 1) : name};
  found.type = source_->type(position);
  found.name_hash = hash_of(fold(found.name));
  found.decimal_mark = found.type == CellType::kText ? decimal_mark_of(sample(found)) : DecimalMark::kPoint;
  return found;
}

std::vector<Column> Table::columns() const {
  std::vector<Column> all(column_names().size());
  for (std::size_t position = 0; position < all.size(); ++position) all[position] = column(position);
  return all;
}

std::vector<std::string_view> Table::sample(const Column& column) const {
  std::vector<std::string_view> values;
  if (first_ == nullptr) return values;
  const std::size_t width = column_names().size();
  for (std::size_t row = 0; row < first_->lines.size(); ++row) {
    const std::string_view cell = first_->cells[row * width + column.position];
    if (cell.empty()) continue;
    values.push_back(column.type == CellType::kText ? cell : Row(name_, *first_, row, width).text(column));
  }
  return values;
}

std::optional<Table> Table::reopen() const { return reopen_ ? std::optional(reopen_()) : std::nullopt; }

// Each column by its position and its name, or else its first value.
std::string Table::list_columns(const std::vector<std::size_t>& positions) const {
  constexpr std::size_t kMaxListed = 40;
  std::string list;
  for (const std::size_t position : std::span(positions).first(std::min(positions.size(), kMaxListed))) {
    std::string_view shown = column_names()[position];
    if (shown.empty() && first_ != nullptr && !first_->cells.empty()) shown = first_->cells[position];
    list += fmt::format("{}{} {}", list.empty() ? "" : ", ", position + 1, excerpt(shown));
  }
  return positions.size() > kMaxListed ? list + ", ..." : list;
}

void Table::refuse_missing(const ColumnSpec& wanted) const {
  const std::vector<std::string>& names = column_names();
  std::vector<std::size_t> all(names.size());
  std::iota(all.begin(), all.end(), 0);
  if (!wanted.given.empty()) {
    throw InputError("{} has no column {} for {}; its columns are {}", name_, excerpt(wanted.given),
                     wanted.option, list_columns(all));
  }
  const bool has_header = std::count(names.begin(), names.end(), "") < std::ssize(names);
  std::string_view usual = wanted.names.empty() ? wanted.meaning : wanted.names[0];
  throw InputError("{} has no {} for the {}; its columns {} {}. {}", name_,
                   has_header ? "column" : "header with a name", wanted.meaning,
                   has_header ? "are" : "start with", list_columns(all),
                   wanted.option.empty() ? fmt::format("Call it {} in the header", take_until(usual, ' '))
                                         : fmt::format("Give its name or position with {}", wanted.option));
}

}  // namespace onward::table
