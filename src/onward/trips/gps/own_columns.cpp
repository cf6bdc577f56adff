#include "onward/trips/gps/own_columns.h"

#include <algorithm>

namespace onward {
namespace {

// A column that is only passed on never costs a row.
std::string_view cell_of(const table::Row& row, const std::optional<table::Column>& column) try {
  return column && row.is_readable(*column) ? row.text(*column) : "";
} catch (const InputError&) {
  return "";
}

}  // namespace

OwnColumnReader::OwnColumnReader(const std::vector<table::Column>& columns, OwnColumns& own)
    : own_(own), columns_(own.names.size()) {
  for (const table::Column& column : columns) {
    const std::size_t known = std::ranges::find(own.names, column.name) - own.names.begin();
    if (known < own.names.size()) {
      columns_[known] = column;
      continue;
    }
    // The fixes of earlier tables have row 0, even if those had no such columns.
    const std::size_t rows = own.values.empty() ? 1 : own.values[0].size();
    own.names.push_back(column.name);
    own.values.emplace_back().offsets.resize(rows + 1);
    columns_.emplace_back(column);
  }
}

Index OwnColumnReader::add(const table::Row& row) {
  if (columns_.empty()) return 0;
  const Index last = own_.values[0].size() - 1;
  bool alike = true;
  cells_.clear();
  for (std::size_t i = 0; i < columns_.size(); ++i)
    alike = cells_.emplace_back(cell_of(row, columns_[i])) == text_at(own_.values[i], last) && alike;
  if (alike) return last;
  for (std::size_t i = 0; i < columns_.size(); ++i) own_.values[i].add_row(cells_[i]);
  return last + 1;
}

}  // namespace onward
