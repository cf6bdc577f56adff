#include "onward/table/wanted.h"

#include <charconv>

#include "onward/table/text.h"

namespace onward::table {
namespace {

std::string_view without_type(std::string_view name) {
  for (const std::string_view type : {":token", ":token_seq", ":float", ":float_seq"}) {
    if (name.ends_with(type)) name.remove_suffix(type.size());
  }
  return name;
}

// The last `parts` parts of a dotted name, folded.
std::string ending(std::string_view name, std::size_t parts) {
  std::size_t dot = name.size();
  for (; parts > 0 && dot != std::string_view::npos; --parts) dot = name.substr(0, dot).rfind('.');
  return fold(without_type(name.substr(dot + 1)));
}

std::vector<std::size_t> positions_of(const std::vector<std::string>& names,
                                      std::span<const std::string> columns) {
  std::vector<std::size_t> found;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (!columns[i].empty() && std::find(names.begin(), names.end(), columns[i]) != names.end())
      found.push_back(i);
  }
  return found;
}

}  // namespace

std::vector<std::size_t> ColumnSpec::matches(std::span<const std::string> columns) const {
  if (auto exact = positions_of({given}, columns); !exact.empty()) return exact;

  // events.item.id answers to its whole name, then to item_id, then to id.
  std::vector<std::vector<std::string>> spellings;
  for (const std::size_t parts : {std::string_view::npos, std::size_t{2}, std::size_t{1}}) {
    auto& spelling = spellings.emplace_back();
    for (const std::string& column : columns) spelling.push_back(ending(column, parts));
  }
  const std::string asked = fold(without_type(given));
  for (const std::string& equals : given.empty() ? std::span(names) : std::span(&asked, 1)) {
    std::vector<std::string> folded;
    for (std::string_view rest = equals; !rest.empty();) folded.push_back(fold(take_until(rest, ' ')));
    for (const auto& spelling : spellings) {
      if (auto found = positions_of(folded, spelling); !found.empty()) return found;
    }
  }
  return {};
}

std::optional<std::size_t> ColumnSpec::given_position() const {
  std::size_t position = 0;
  const auto [end, error] = std::from_chars(given.data(), given.data() + given.size(), position);
  if (error != std::errc() || end != given.data() + given.size() || position == 0) return std::nullopt;
  return position - 1;
}

std::size_t count_found(std::span<const ColumnSpec> wanted, std::span<const std::string> columns) {
  return std::count_if(wanted.begin(), wanted.end(), [&](const ColumnSpec& one) {
    // A position says nothing about names, and could match a value in a row that is no header.
    return !(one.given_position() ? ColumnSpec{one.meaning, one.names} : one).matches(columns).empty();
  });
}

}  // namespace onward::table
