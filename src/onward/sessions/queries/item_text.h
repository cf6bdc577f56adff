#pragma once

#include <string>

#include "onward/sessions/data/items.h"

// Finds items by their text, which people type in any letter case. Each class goes through the whole
// catalogue once, so that no query has to.
namespace onward::sessions {

class Categories {
 public:
  explicit Categories(const Items& items);

  bool empty() const { return members_.empty(); }
  // The items that have the category or one below it, ascending. One level of a path will do for its name.
  std::span<const Index> members(const std::string& category) const;

 private:
  std::vector<Index> add_names(std::string_view cell);

  Vocabulary names_;
  Jagged<Index> members_;
};

class ItemSearch {
 public:
  // The items must outlive it.
  explicit ItemSearch(const Items& items);

  // The k most clicked items whose id, title or category hold every word of the text. An item with exactly
  // that id comes first. {"items": [{"id", "clicks"}, ...]}
  Json find(const std::string& text, std::size_t k) const;

 private:
  const Items& items_;
  std::vector<Index> popular_;
  Texts lines_;  // One for each of popular_.
};

}  // namespace onward::sessions
