#include "onward/cli/printing.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "onward/cli/terminal.h"

namespace onward::cli {
namespace {

// Enough to place a point within metres.
constexpr int kAnswerDigits = 7;

// A column for each key that any of the objects has.
void print_objects(const Json& objects) {
  std::vector<std::vector<std::string>> rows(1);
  for (const Json& object : objects) {
    std::vector<std::string> row;
    for (const auto& field : object.items()) {
      const std::size_t column = std::ranges::find(rows[0], field.key()) - rows[0].begin();
      if (column == rows[0].size()) rows[0].push_back(field.key());
      row.resize(rows[0].size());
      row[column] = for_people(field.value(), kAnswerDigits);
    }
    rows.push_back(std::move(row));
  }
  print_table(rows);
}

void print_indented(const Json& object, std::size_t indent, int digits) {
  std::size_t width = 0;
  for (const auto& field : object.items()) width = std::max(width, field.key().size());
  for (const auto& field : object.items()) {
    if (field.value().empty()) continue;
    if (field.value().is_object()) {
      fmt::print("{:{}}{}\n", "", indent, printable(field.key()));
      print_indented(field.value(), indent + 2, digits);
    } else {
      fmt::print("{:{}}{:{}}  {}\n", "", indent, printable(field.key()), width,
                 for_people(field.value(), digits));
    }
  }
}

}  // namespace

std::string for_people(const Json& value, int digits) {
  if (value.is_string()) return printable(value.get<std::string>());
  if (value.is_number_float()) {
    const double number = value;
    return std::abs(number) >= 1000 ? fmt::format("{:.0f}", number) : fmt::format("{:.{}g}", number, digits);
  }
  if (!value.is_array()) return value.dump(-1, ' ', false, Json::error_handler_t::replace);
  std::string list;
  for (const Json& element : value) {
    const std::string text = for_people(element, digits);
    list += (list.empty() ? "" : ", ") + (element.is_array() ? "(" + text + ")" : text);
  }
  return list;
}

void print_fields(const Json& result) { print_indented(result, 0, 4); }

void print_answer(const Json& result) {
  Json others = Json::object();
  for (const auto& field : result.items()) {
    const Json& value = field.value();
    value.is_array() && !value.empty() && value[0].is_object() ? print_objects(value)
                                                               : void(others[field.key()] = value);
  }
  print_indented(others, 0, kAnswerDigits);
}

}  // namespace onward::cli
