#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "onward/base/vocabulary.h"
#include "onward/table/number.h"

// What the cells of an item table hold: values, paths of categories, words and amounts.
namespace onward::sessions {

using VisitText = std::function<void(std::string_view)>;

// A list such as ["a", "b"], [['a'], ['b']] or {a,b} as a|b. Any other cell stays as it is.
std::string with_bars(std::string_view cell);

// Each value of a cell, without the spaces around it, and none that stands for a missing one.
void for_each_value(std::string_view cell, std::string_view separators, const VisitText& visit);

// The one spelling of a category: Men/Shoes, men.shoes and MEN>Shoes are all "men > shoes".
std::string category_name(std::string_view category);
// The names of a category and of each of its parents. With `levels`, also "shoes" for "men > shoes".
void for_each_ancestor(std::string_view category, bool levels, const VisitText& visit);

// In folded case. Scripts that have no spaces give each pair of neighbouring characters.
void for_each_word(std::string_view text, const VisitText& visit);

// Reads the numbers of one column, which may have a currency or unit beside them, as in $1,299 or 12,99 EUR.
class Amounts {
 public:
  explicit Amounts(const Texts& column);

  std::optional<double> read(std::string_view cell) const;

 private:
  table::DecimalMark mark_;
};

// A few thousand of a column's cells that have a value, from all over it.
std::vector<std::string_view> sample_of(const Texts& column);

}  // namespace onward::sessions
