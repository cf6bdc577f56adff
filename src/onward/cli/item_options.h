#pragma once

#include <optional>

#include "onward/cli/command.h"
#include "onward/cli/terminal.h"
#include "onward/sessions/item_table.h"

namespace onward::cli {

struct ItemOptions {
  std::string path;
  sessions::ItemColumns columns;

  // Reads the item table, if the user gave one, into the items.
  void describe(sessions::Items& items) const {
    if (path.empty()) return;
    for (const std::string& line : sessions::ItemTable(path, columns).describe(items)) note(line);
  }
};

inline void add_item_options(Command& command, ItemOptions& options) {
  const Option table = command.option("--items", options.path, "A table of the items' titles and categories");
  command.option("--id-column", options.columns.id, "Its id column, by name or position").needs(table);
  command.option("--title-column", options.columns.title, "Its title column").needs(table);
  command.option("--category-column", options.columns.category, "Its category column").needs(table);
}

}  // namespace onward::cli
