#pragma once

#include <string>
#include <string_view>

namespace onward::table {

// Appends an id as a CSV field, in quotes if it needs them. Any CSV reader gets back exactly this text.
void append_field(std::string& out, std::string_view id);

// The same for text that people read and no program joins on, such as a title or a street's name. What a
// spreadsheet would run as a formula gets an apostrophe in front.
void append_label(std::string& out, std::string_view label);

// Whether a spreadsheet would call something if it met this id in a CSV file.
bool could_run(std::string_view id);

}  // namespace onward::table
