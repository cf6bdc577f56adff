#pragma once

#include <functional>
#include <string>

#include "onward/base/json.h"

namespace onward::cli {

std::string for_people(const Json& value, int digits = 4);

// Prints a command's result for people.
using Printer = std::function<void(const Json&)>;

// One "key  value" line for each field. The default Printer.
void print_fields(const Json& result);

// The same, after a table for each list of objects.
void print_answer(const Json& result);

}  // namespace onward::cli
