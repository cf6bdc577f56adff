#pragma once

#include <string>
#include <string_view>

namespace onward::table {

// Appends text as a CSV field, in quotes if it needs them. Wherever a spreadsheet would start to run a
// formula, it gets an apostrophe.
void append_field(std::string& out, std::string_view text);

// A field without those apostrophes.
std::string unescape_formulas(std::string_view field);

}  // namespace onward::table
