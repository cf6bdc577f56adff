#include "onward/table/csv_writer.h"

#include "onward/table/number.h"
#include "onward/table/text.h"

namespace onward::table {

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
  const bool is_formula = trim(label).find_first_of("=+-@") == 0 && !parse_number(label);
  append_field(out, is_formula ? std::string_view("'" + std::string(label)) : label);
}

}  // namespace onward::table
