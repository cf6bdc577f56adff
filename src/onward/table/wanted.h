#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace onward::table {

// A column that a reader looks for, as in {"item", {"item_id product_id", "sku"}, "--item", options.item}.
struct ColumnSpec {
  std::string meaning;
  // Its usual names, best first. Those in one string are equally good, so a table with two is ambiguous.
  // Letter case, spaces, punctuation, RecBole's ":type" and the objects around a JSON key do not count.
  std::vector<std::string> names;
  std::string option = {};  // What the user can name the column with, if anything.
  std::string given = {};   // The user's value for that option: a name, or a position from 1.

  // The positions, from 0, of the columns that fit best by name.
  std::vector<std::size_t> matches(std::span<const std::string> columns) const;

  // `given` as a position from 0, if it is a number.
  std::optional<std::size_t> given_position() const;
};

// How many of `wanted` are among the columns.
std::size_t count_found(std::span<const ColumnSpec> wanted, std::span<const std::string> columns);

}  // namespace onward::table
