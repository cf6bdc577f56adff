#include "onward/sessions/data/item_table.h"

#include <fmt/format.h>

#include "onward/sessions/data/cells.h"
#include "onward/sessions/data/vector_columns.h"
#include "onward/table/csv_layout.h"
#include "onward/table/csv_records.h"
#include "onward/table/table.h"
#include "onward/table/text_source.h"

namespace onward::sessions {
namespace {

using table::ColumnSpec;
using table::Row;
using table::Table;
using Kind = Attribute::Kind;

constexpr std::size_t kMostAttributes = 64, kLongestCell = 400;

ColumnSpec id_column(const std::string& option = "", const std::string& given = "") {
  return {"item id",
          {"item_id product_id article_id", "item product sku stock_code asin aid", "id"},
          option,
          given};
}

// Titles and categories go into answers, whether or not the network learns from them.
bool is_shown(Kind kind) { return kind == Kind::kTitle || kind == Kind::kCategory; }

bool is_for(const Attribute& attribute, std::string_view column, Kind kind) {
  if (is_shown(attribute.kind) || is_shown(kind)) return attribute.kind == kind;
  return table::fold(attribute.name) == table::fold(column);
}

void add_cell(Texts& cells, const Row& row, const table::Column& column, Kind kind) {
  if (kind == Kind::kTitle) return cells.add_row(row.text(column));
  if (kind == Kind::kCategory) return cells.add_row(with_bars(row.text(column)));
  // A column that may never be used is no reason to refuse the table, or to fill the memory.
  std::string cell = with_bars(row.is_readable(column) ? row.text(column) : "");
  if (cell.size() > kLongestCell) cell.resize(cell.find_last_of("|, ", kLongestCell) + 1);
  cells.add_row(cell);
}

// For each item its listed text, or else its old one.
void merge(Texts& old, const std::vector<std::optional<Index>>& rows, const Texts& listed) {
  Texts texts;
  texts.values.reserve(std::max(old.values.size(), listed.values.size()));
  for (Index item = 0; item < rows.size(); ++item)
    texts.add_row(rows[item] ? listed[*rows[item]] : item < old.size() ? old[item] : std::span<const char>());
  old = std::move(texts);
}

std::string listed(std::span<const std::string> names) {
  if (names.empty()) return "their ids alone";
  const std::size_t shown = std::min<std::size_t>(names.size(), 20);
  return fmt::format("{}{}", fmt::join(names.first(shown), ", "), shown < names.size() ? ", ..." : "");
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
                            {"category", "category_name", "category_code", "category_id", "department genre",
                             "categories", "category_path", "product_category", "product_type", "genres"},
                            "--category-column",
                            columns.category};
  Table table(source, {id, title, category});
  const table::Column ids = table.require(id);
  const std::optional<table::Column> titles = table.column_names().size() > 1 ? table.find(title)
                                                                              : table.require(title),
                                     categories = table.find(category);
  VectorColumns vectors(table, columns.vector);

  std::vector<table::Column> read;
  const auto add = [&](const table::Column& column, Kind kind) {
    read.push_back(column);
    columns_.push_back({column.name, {kind}});
  };
  if (titles) add(*titles, Kind::kTitle);
  if (categories) add(*categories, Kind::kCategory);
  for (const table::Column& column : table.columns()) {
    const auto is = [&](const std::optional<table::Column>& other) {
      return other && other->position == column.position;
    };
    if (!is(ids) && !is(titles) && !is(categories) && !vectors.has(column.position))
      add(column, Kind::kLabels);
  }

  std::size_t repeated = 0;
  table.for_each_row([&](const Row& row) {
    const std::span<const float> vector = vectors.read(row);
    const std::size_t before = ids_.size();
    if (ids_.add(row.id(ids)) < before) {
      ++repeated;
      return;
    }
    for (std::size_t i = 0; i < read.size(); ++i)
      add_cell(columns_[i].cells, row, read[i], columns_[i].use.kind);
    if (!columns.vector.empty()) vectors_.add_row(vector);
  });
  vector_width_ = vectors.width();
  if (!columns.vector.empty() && vector_width_ == 0)
    throw InputError("{} has no vector in {}; check --vector-column", table.name(), columns.vector);
  judge_columns(table, read, columns.features);

  notes_ = table.bad_rows().notes();
  notes_.push_back(fmt::format("{}: ids from {}, titles from {}, categories from {}", table.name(), ids.name,
                               titles ? titles->name : "no column",
                               categories ? categories->name : "no column"));
  if (repeated > 0) notes_.push_back(fmt::format("{} rows repeat an item; its first row counts", repeated));
}

void ItemTable::judge_columns(const Table& table, const std::vector<table::Column>& read,
                              const std::vector<std::string>& features) {
  user_chose_ = !features.empty();
  bool also_safe = !user_chose_;
  for (std::string_view rest : features) {
    while (!rest.empty()) {
      const std::string name(table::trim(table::take_until(rest, ',')));
      also_safe |= name == "auto";
      if (name == "auto" || name == "none" || name.empty()) continue;
      const std::size_t position = table.require({"feature", {}, "--features", name}).position;
      const auto found = std::ranges::find(read, position, &table::Column::position);
      if (found == read.end())
        throw InputError("--features cannot take {}, which holds ids or vectors", name);
      columns_[found - read.begin()].is_chosen = true;
    }
  }
  for (Column& column : columns_) {
    if (!is_shown(column.use.kind)) column.use = judge_column(column.name, column.cells);
    column.is_chosen |= also_safe && column.use.objection.empty();
    if (!column.is_chosen && column.use.is_bulky) column.cells = {};
  }
}

void ItemTable::check_ids(const Items& items) const {
  for (Index row = 0; row < ids_.size(); ++row) {
    if (items.ids.find(ids_[row])) return;
  }
  throw InputError("the item table lists none of the items, whose ids look like '{}'; check its id column",
                   items.ids[0]);
}

const ItemTable::Column* ItemTable::column_for(const Attribute& attribute) const {
  const auto found = std::ranges::find_if(columns_, [&](const Column& column) {
    return !column.cells.empty() && is_for(attribute, column.name, column.use.kind);
  });
  return found == columns_.end() ? nullptr : &*found;
}

std::string ItemTable::choose_attributes(Items& items) const {
  if (user_chose_ || items.attributes.empty()) {
    std::vector<Attribute> chosen;
    for (const Column& column : columns_) {
      const auto is_it = [&](const Attribute& attribute) {
        return is_for(attribute, column.name, column.use.kind);
      };
      if (!column.is_chosen || chosen.size() == kMostAttributes || std::ranges::any_of(chosen, is_it))
        continue;
      const auto old = std::ranges::find_if(items.attributes, is_it);
      chosen.push_back(old != items.attributes.end() ? *old : Attribute{column.name, column.use.kind});
    }
    items.attributes = std::move(chosen);
  }
  if (items.vector_centre.empty()) items.vector_centre = mean_vector();

  std::vector<std::string> used, unused;
  for (const Attribute& attribute : items.attributes) used.push_back(attribute.name);
  if (vector_width_ > 0) used.push_back(fmt::format("vectors of {} numbers", vector_width_));
  for (const Column& column : columns_) {
    if (std::ranges::any_of(items.attributes,
                            [&](const Attribute& one) { return column_for(one) == &column; }))
      continue;
    unused.push_back(column.use.objection.empty()
                         ? column.name
                         : fmt::format("{} ({})", column.name, column.use.objection));
  }
  return "items are made of " + listed(used) +
         (unused.empty() ? "" : "; left out unless --features names them: " + listed(unused));
}

std::vector<std::string> ItemTable::describe(Items& items) const {
  check_ids(items);
  if (vector_width_ > 0 && !items.vector_centre.empty() && vector_width_ != items.vector_centre.size()) {
    throw InputError("the item table's vectors have {} numbers, and the model has learned from vectors of {}",
                     vector_width_, items.vector_centre.size());
  }
  std::vector<std::optional<Index>> rows(items.size());
  for (Index item = 0; item < items.size(); ++item) rows[item] = ids_.find(items.ids[item]);

  std::vector<std::string> notes = notes_;
  for (const Column& column : columns_) {
    if (is_shown(column.use.kind))
      merge(column.use.kind == Kind::kTitle ? items.titles : items.categories, rows, column.cells);
  }
  for (Attribute& attribute : items.attributes) {
    const Column* column = column_for(attribute);
    if (column == nullptr)
      notes.push_back(
          fmt::format("the item table lacks {}, which the model has learned from", attribute.name));
    if (column != nullptr && !is_shown(attribute.kind)) merge(attribute.cells, rows, column->cells);
  }
  if (vector_width_ == 0 && !items.vector_centre.empty())
    notes.emplace_back("the model has learned from item vectors; give them with --vector-column");
  notes.push_back(fmt::format("the item table describes {} of the {} items",
                              rows.size() - std::ranges::count(rows, std::optional<Index>()), items.size()));
  return notes;
}

std::span<const float> ItemTable::vector_of(std::string_view id) const {
  const std::optional<Index> row = vector_width_ > 0 ? ids_.find(id) : std::nullopt;
  return row ? vectors_[*row] : std::span<const float>();
}

std::vector<float> ItemTable::mean_vector() const {
  std::vector<double> sums(vector_width_);
  for (std::size_t i = 0; i < vectors_.values.size(); ++i) sums[i % vector_width_] += vectors_.values[i];
  for (double& sum : sums) sum = sum * vector_width_ / vectors_.values.size();
  return {sums.begin(), sums.end()};
}

std::vector<std::string> read_item_list(const std::string& path) {
  table::TextStream text(path);
  const std::vector<ColumnSpec> wanted{id_column()};
  const table::CsvLayout layout = table::detect_layout(text.head(), wanted);
  const bool is_table = table::is_json(text.head()) || (layout.found > 0 && layout.columns.size() > 1);
  if (!is_table) return ids_on_lines(text);

  Table table(std::move(text), wanted);
  const table::Column column = table.require(wanted[0]);
  // A row skipped in a block list would let its item through.
  table.set_tolerance({.most = 0});
  std::vector<std::string> ids;
  table.for_each_row([&](const Row& row) { ids.emplace_back(row.id(column)); });
  return ids;
}

}  // namespace onward::sessions
