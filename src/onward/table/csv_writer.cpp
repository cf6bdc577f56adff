#include "onward/table/csv_writer.h"

#include "onward/table/number.h"
#include "onward/table/text.h"

namespace onward::table {
namespace {

bool starts_as_formula(std::string_view text) { return trim(text).substr(0, 1).find_first_of("=+-@") == 0; }

}  // namespace

bool could_run(std::string_view id) {
  // Without a function or another program to call, as in -a or +49, the worst is a wrong number.
  return starts_as_formula(id) && id.find_first_of("(|") != std::string_view::npos;
}

void append_field(std::string& out, std::string_view id) {
  // Spreadsheets in many countries part fields at semicolons, and some at tabs.
  const auto is_special = [](char c) { return c == ',' || c == '"' || c == ';' || (c >= 0 && c < ' '); };
  if (std::none_of(id.begin(), id.end(), is_special) && trim(id).size() == id.size()) {
    out += id;
    return;
  }
  out += '"';
  for (const char c : id) out.append(c == '"' ? 2 : 1, c);
  out += '"';
}

void append_label(std::string& out, std::string_view label) {
  // A spreadsheet that parts fields at another sign than the comma sees no quotes here, so a cell may start
  // after any such sign or line end.
  std::string safe;
  while (!label.empty()) {
    const std::size_t length = std::min(label.find_first_of(";\t\r\n"), label.size());
    const std::string_view cell = label.substr(0, length);
    if (starts_as_formula(cell) && !parse_number(cell)) safe += '\'';
    safe += label.substr(0, length + 1);
    label.remove_prefix(std::min(length + 1, label.size()));
  }
  append_field(out, safe);
}

}  // namespace onward::table
