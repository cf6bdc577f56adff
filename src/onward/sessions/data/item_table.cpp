#include "onward/sessions/data/item_table.h"

#include "onward/table/csv_layout.h"
#include "onward/table/csv_records.h"
#include "onward/table/table.h"
#include "onward/table/text_source.h"

namespace onward::sessions {
namespace {

using table::Column;
using table::ColumnSpec;
using table::Row;
using table::Table;

ColumnSpec id_column(const std::string& option = "", const std::string& given = "") {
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

// Every line counts, even one that looks like a header: it may be an id, and so may those above it.
std::vector<std::string> ids_on_lines(table::TextStream& text) {
  const std::string lines = text.read_all();
  const char separator = lines.find('\t') != std::string::npos  ? '\t'
                         : lines.find(';') != std::string::npos ? ';'
                                                                : ',';
  std::vector<std::string> ids;
  table::RowBatch batch;
  for (table::CsvRecords records(lines, separator); records.next(batch); batch.clear_rows()) {
    std::erase(batch.cells, "");
    if (batch.cells.size() > 1 || records.broken()) {
      throw InputError(
          "{}, line {}: this is not a single id; write one id a line, or a table with an item_id column",
          text.name(), records.line());
    }
    ids.insert(ids.end(), batch.cells.begin(), batch.cells.end());
  }
  return ids;
}

}  // namespace

ItemTable::ItemTable(const table::Source& source, const ItemColumns& columns) {
  const ColumnSpec id = id_column("--id-column", columns.id);
  const ColumnSpec title{"title",
                         {"title item_title product_title", "name item_name product_name", "description"},
                         "--title-column",
                         columns.title};
  const ColumnSpec category{"category",
                            {"category", "category_name", "category_code", "category_id", "department genre"},
                            "--category-column",
                            columns.category};
  Table table(source, {id, title, category});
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
  table::TextStream text(path);
  const std::vector<ColumnSpec> wanted{id_column()};
  const table::CsvLayout layout = table::detect_layout(text.head(), wanted);
  const bool is_table = table::is_json(text.head()) || (layout.found > 0 && layout.columns.size() > 1);
  if (!is_table) return ids_on_lines(text);

  Table table(std::move(text), wanted);
  const Column column = table.require(wanted[0]);
  // A row skipped in a block list would let its item through.
  table.set_tolerance({.most = 0});
  std::vector<std::string> ids;
  table.for_each_row([&](const Row& row) { ids.emplace_back(row.id(column)); });
  return ids;
}

}  // namespace onward::sessions
