#pragma once

#include <string>
#include <vector>

#include "onward/sessions/data/items.h"
#include "onward/table/source.h"

namespace onward::sessions {

// The user's names for an item table's columns, where the usual ones do not settle them.
struct ItemColumns {
  std::string id, title, category;
};

// Titles and categories by item id.
class ItemTable {
 public:
  ItemTable(const table::Source& source, const ItemColumns& columns);

  // Gives the items the titles and categories listed for them; the others keep what they had.
  // Returns notes for people.
  std::vector<std::string> describe(Items& items) const;

 private:
  Vocabulary ids_;
  Texts titles_, categories_;  // Empty if there is no such column.
  std::vector<std::string> notes_;
};

// The ids in a table's item column or, in a file with no such column, one a line.
std::vector<std::string> read_item_list(const std::string& path);

}  // namespace onward::sessions
