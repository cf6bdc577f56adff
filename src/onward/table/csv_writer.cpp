#include "onward/table/csv_writer.h"

#include "onward/table/number.h"
#include "onward/table/text.h"

namespace onward::table {
namespace {

// A spreadsheet that parts fields at another sign than the comma sees no quotes, so one of its cells may
// start after any such sign or line end.
template <class Body>
void for_each_cell(std::string_view field, const Body& body) {
  while (!field.empty()) {
    const std::string_view cell =
        field.substr(0, std::min(field.find_first_of(";\t\r\n"), field.size() - 1) + 1);
    body(cell);
    field.remove_prefix(cell.size());
  }
}

bool could_start_formula(char c) { return c == '=' || c == '+' || c == '-' || c == '@' || c == '\''; }

// Apostrophes in front do not count, so that text which already has one comes back with it.
bool is_formula(std::string_view cell) {
  cell = trim(cell.substr(std::min(cell.find_first_not_of('\''), cell.size())));
  if (cell.size() < 2 || cell[0] == '\'' || !could_start_formula(cell[0])) return false;
  if (cell[0] == '=' || cell[0] == '@') return true;
  // Negative ids, such as -5, -5#2 or a list of them, stay as they are.
  const bool computes = !is_digit(cell[1]) || cell.find_first_of("+*/^&=<>(|!", 1) != std::string_view::npos;
  return computes && !parse_number(cell, DecimalMark::kPoint);
}

}  // namespace

void append_field(std::string& out, std::string_view text) {
  // Spreadsheets in many countries part fields at semicolons, and some at tabs.
  const auto is_special = [](char c) { return c == ',' || c == '"' || c == ';' || (c >= 0 && c < ' '); };
  const bool quoted = std::any_of(text.begin(), text.end(), is_special) || trim(text).size() < text.size();
  if (!quoted) {
    if (!text.empty() && could_start_formula(text[0]) && is_formula(text)) out += '\'';
    out += text;
    return;
  }
  out += '"';
  for_each_cell(text, [&](std::string_view cell) {
    if (is_formula(cell)) out += '\'';
    for (const char c : cell) out.append(c == '"' ? 2 : 1, c);
  });
  out += '"';
}

std::string unescape_formulas(std::string_view field) {
  std::string text;
  for_each_cell(field, [&](std::string_view cell) {
    text += cell.substr(cell[0] == '\'' && is_formula(cell) ? 1 : 0);
  });
  return text;
}

}  // namespace onward::table
