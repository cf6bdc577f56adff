#include "onward/sessions/item_table.h"

#include <filesystem>

#include "onward/table/table.h"

namespace onward::sessions {
namespace {

using table::Column;
using table::Row;
using table::Table;
using table::Wanted;

Wanted id_column(const std::string& option = "", const std::string& given = "") {
  return {"item id",
          {"item_id product_id article_id", "item product sku stock_code asin aid", "id"},
          option,
          given};
}

// For each item its listed text, or else its old one.
Texts merged(const Items& items, const Texts& old, const Vocabulary& listed_ids, const Texts& listed) {
  if (listed.empty()) return old;
  Texts texts;
  for (Index item = 0; item < items.size(); ++item) {
    const std::optional<Index> row = listed_ids.find(items.ids[item]);
    texts.add_row(row ? listed[*row] : item < old.size() ? old[item] : std::span<const char>());
  }
  return texts;
}

}  // namespace

ItemTable::ItemTable(const std::string& path, const ItemColumns& columns) {
  const Wanted id = id_column("--id-column", columns.id);
  const Wanted title{"title",
                     {"title item_title product_title", "name item_name product_name", "description"},
                     "--title-column",
                     columns.title};
  const Wanted category{"category",
                        {"category", "category_name", "category_code", "category_id", "department genre"},
                        "--category-column",
                        columns.category};
  Table table(path, {id, title, category});
  const Column ids = table.require(id);
  const std::optional<Column> categories = table.find(category);
  const std::optional<Column> titles = categories ? table.find(title) : table.require(title);

  std::size_t repeated = 0;
  table.for_each_row([&](const Row& row) {
    const std::string_view its_title = titles ? row.text(*titles) : "",
                           its_category = categories ? row.text(*categories) : "";
    const std::size_t before = ids_.size();
    if (ids_.add(row.id(ids)) < before) {
      ++repeated;
      return;
    }
    if (titles) titles_.add_row(its_title);
    if (categories) categories_.add_row(its_category);
  });
  notes_ = table.bad_rows().notes();
  notes_.push_back(fmt::format("{}: ids from {}, titles from {}, categories from {}", table.name(), ids.name,
                               titles ? titles->name : "no column",
                               categories ? categories->name : "no column"));
  if (repeated > 0) notes_.push_back(fmt::format("{} rows repeat an item; its first row counts", repeated));
}

std::vector<std::string> ItemTable::describe(Items& items) const {
  std::size_t found = 0;
  for (Index row = 0; row < ids_.size(); ++row) found += items.ids.find(ids_[row]) ? 1 : 0;
  if (found == 0) {
    throw InputError("the item table lists none of the items, whose ids look like '{}'; check its id column",
                     items.ids[0]);
  }
  items.titles = merged(items, items.titles, ids_, titles_);
  items.categories = merged(items, items.categories, ids_, categories_);
  std::vector<std::string> notes = notes_;
  notes.push_back(fmt::format("the item table describes {} of the {} items", found, items.size()));
  return notes;
}

std::vector<std::string> read_item_list(const std::string& path) {
  // A list that a script writes each day may well be empty.
  if (std::filesystem::is_regular_file(path) && std::filesystem::is_empty(path)) return {};
  Table table(path, {id_column()});
  const Column column = table.column_names().size() == 1 ? table.column(0) : table.require(id_column());
  // A row skipped in a block list would let its item through.
  table.set_tolerance({.most = 0});
  std::vector<std::string> ids;
  table.for_each_row([&](const Row& row) { ids.emplace_back(row.id(column)); });
  return ids;
}

}  // namespace onward::sessions
