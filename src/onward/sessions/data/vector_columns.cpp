#include "onward/sessions/data/vector_columns.h"

#include <algorithm>
#include <cmath>

namespace onward::sessions {
namespace {

constexpr std::size_t kWidest = 8192;

bool is_numbered(std::string_view name, std::string_view stem) {
  return table::consume(name, stem) && !name.empty() && table::is_digit(name.back()) &&
         name.find_first_not_of("0123456789_.") == name.npos;
}

}  // namespace

VectorColumns::VectorColumns(const table::Table& table, const std::string& name) {
  if (name.empty()) return;
  const table::ColumnSpec single{"item vector", {}, "--vector-column", name};
  const std::vector<std::string>& names = table.column_names();
  for (std::size_t position = 0; position < names.size(); ++position) {
    if (is_numbered(names[position], name)) columns_.push_back(table.column(position));
  }
  if (columns_.empty() || !single.matches(names).empty()) columns_ = {table.require(single)};
}

bool VectorColumns::has(std::size_t position) const {
  return std::ranges::count(columns_, position, &table::Column::position) > 0;
}

std::span<const float> VectorColumns::read(const table::Row& row) {
  numbers_.clear();
  const auto add = [&](const table::Column& column, std::optional<double> number) {
    if (!number || std::abs(*number) > 1e30) row.reject(column, "is not a vector of numbers");
    numbers_.push_back(static_cast<float>(*number));
  };
  for (const table::Column& column : columns_) {
    std::string_view rest = row.text(column);
    if (table::means_missing(rest)) continue;
    if (columns_.size() > 1) {
      add(column, row.number(column));
      continue;
    }
    while (!rest.empty()) {
      const std::string_view number = rest.substr(0, rest.find_first_of("[]{}(),|; \t\r\n"));
      rest.remove_prefix(std::max<std::size_t>(number.size(), 1));
      if (!number.empty()) add(column, table::parse_number(number, table::DecimalMark::kPoint));
    }
  }
  if (numbers_.empty()) return {};
  if (numbers_.size() > kWidest)
    throw InputError("{}: the vector has {} numbers, and the limit is {}", row.place(), numbers_.size(),
                     kWidest);
  if (width_ == 0) width_ = std::max(numbers_.size(), columns_.size());
  if (numbers_.size() != width_) throw table::BadRow("the vector does not have {} numbers", width_);
  return numbers_;
}

}  // namespace onward::sessions
