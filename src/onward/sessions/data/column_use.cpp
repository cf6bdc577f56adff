#include "onward/sessions/data/column_use.h"

#include <algorithm>

#include "onward/sessions/data/cells.h"
#include "onward/table/text.h"

namespace onward::sessions {
namespace {

using Kind = Attribute::Kind;
using Sample = std::vector<std::string_view>;

constexpr std::string_view kFollowsSales =
    "stock instock inventory available availability sold soldout sale qty quantity view click order purchase "
    "rating review star rank ranking popular popularity bestseller trending status state active count score "
    "like discontinued badge discount promo promotion featured published visible visibility enabled deleted "
    "cost margin revenue";
constexpr std::string_view kDates = "date time timestamp created updated modified added";
constexpr std::string_view kPrices = "price msrp preis prix precio";
// Numbers under these names stand for things, and have no size.
constexpr std::string_view kLabels =
    "id code category categories subcategory cat brand shop store seller vendor merchant supplier author "
    "manufacturer artist publisher genre department aisle class group type color colour tag attribute "
    "section family";

// Whether one of the name's words, or its singular, is in the list. unitsSold2 has "units" and "sold".
bool is_named(std::string_view name, std::string_view list) {
  std::string spaced;
  for (std::size_t i = 0; i < name.size(); ++i) {
    if (i > 0 && name[i - 1] >= 'a' && name[i] >= 'A' && name[i] <= 'Z') spaced += ' ';
    spaced += table::is_digit(name[i]) ? ' ' : name[i];
  }
  bool found = false;
  for_each_word(spaced, [&](std::string_view word) {
    for (std::string_view rest = list; !rest.empty();) {
      std::string_view ending = word;
      found |= table::consume(ending, table::take_until(rest, ' ')) &&
               (ending.empty() || ending == "s" || ending == "id");
    }
  });
  return found;
}

template <class Test>
bool are_most(const Sample& sample, const Test& test) {
  return 4 * std::ranges::count_if(sample, test) > 3 * std::ssize(sample);
}

bool is_number(std::string_view cell) {
  return table::parse_number(cell) || table::parse_number(cell, table::DecimalMark::kComma);
}

bool is_fractions(std::string_view cell) {
  return cell.find_first_not_of("0123456789.,|-+e ") == cell.npos && std::ranges::count(cell, '.') > 3;
}

// Starts with three numbers, as 2024-03-01 and 1.3.2024 do.
bool is_date(std::string_view cell) {
  const std::string_view day = cell.substr(0, cell.find_first_not_of("0123456789-/."));
  return day.size() >= 6 && day.size() <= 10 &&
         day.size() - std::ranges::count_if(day, table::is_digit) == 2 &&
         (day.size() == cell.size() || cell[day.size()] == ' ' || cell[day.size()] == 'T');
}

bool is_link(std::string_view cell) {
  const std::string_view ending = cell.substr(std::min(cell.rfind('.'), cell.size()));
  return cell.find("://") != cell.npos || cell.starts_with("www.") || cell.starts_with('/') ||
         table::is_among(ending, {".jpg", ".jpeg", ".png", ".gif", ".webp", ".html"});
}

bool is_state(std::string_view cell) {
  const std::string word = table::fold(cell);
  return word.find("stock") != word.npos ||
         table::is_among(word, {"true", "false", "t", "f", "yes", "no", "y", "n", "available", "unavailable",
                                "soldout", "active", "inactive", "discontinued", "preorder", "backorder"});
}

bool is_prose(std::string_view cell) {
  return std::ranges::count(cell, ' ') >= 3 && cell.find_first_of("|>") == cell.npos;
}

bool is_unique(const Texts& cells) {
  constexpr std::size_t kEnough = 200'000;
  Vocabulary distinct;
  std::size_t count = 0;
  for (std::size_t row = 0; row < cells.size() && count < kEnough; ++row) {
    for_each_value(text_at(cells, row), "|", [&](std::string_view value) {
      distinct.add(value);
      ++count;
    });
  }
  return distinct.size() > 0.95 * count;
}

std::string_view objection_to(std::string_view name, const Sample& sample) {
  if (sample.empty()) return "empty";
  if (is_named(name, kFollowsSales) || are_most(sample, is_state)) return "may follow sales or stock";
  if (is_named(name, kDates) || are_most(sample, is_date)) return "dates";
  return "";
}

}  // namespace

ColumnUse judge_column(std::string_view name, const Texts& cells) {
  const Sample sample = sample_of(cells);
  if (are_most(sample, is_link)) return {Kind::kWords, "links", true};
  if (is_named(name, "embedding emb vector") || are_most(sample, is_fractions))
    return {Kind::kLabels, "vectors, for --vector-column", true};
  const std::string_view objection = objection_to(name, sample);
  const auto or_else = [&](std::string_view other) { return objection.empty() ? other : objection; };

  const Amounts amounts(cells);
  if (is_named(name, kPrices) && are_most(sample, [&](auto cell) { return amounts.read(cell).has_value(); }))
    return {Kind::kNumber, objection};
  if (are_most(sample, is_number) && !is_named(name, kLabels)) return {Kind::kNumber, or_else("numbers")};
  if (!is_unique(cells)) return {Kind::kLabels, objection};
  if (are_most(sample, is_prose)) return {Kind::kWords, or_else("free text")};
  return {Kind::kLabels, or_else("unique codes")};
}

}  // namespace onward::sessions
