#pragma once

#include <string>
#include <vector>

#include "onward/sessions/data/column_use.h"
#include "onward/sessions/data/items.h"
#include "onward/table/source.h"

namespace onward::table {
class Table;
struct Column;
}  // namespace onward::table

namespace onward::sessions {

// The user's names for an item table's columns, where the usual ones do not settle them.
struct ItemColumns {
  std::string id{}, title{}, category{};
  // The columns to learn from, also as one list with commas. "auto" stands for those that would be chosen
  // anyway, and "none" for none.
  std::vector<std::string> features{};
  std::string vector{};  // A column of lists of numbers, or what the names of numbered columns start with.
};

// What a shop knows of its items, by their ids.
class ItemTable {
 public:
  ItemTable(const table::Source& source, const ItemColumns& columns);

  const Vocabulary& ids() const { return ids_; }
  // Refuses a table that lists none of the items.
  void check_ids(const Items& items) const;

  // Settles which columns the items are made of: those that the user named, or else those that they were made
  // of so far, or else the ones that are safe. Returns a note for people.
  std::string choose_attributes(Items& items) const;
  // Gives the items the titles, categories and attributes listed for them; the others keep what they had.
  // Returns notes for people.
  std::vector<std::string> describe(Items& items) const;

  std::size_t vector_width() const { return vector_width_; }
  // Empty if the user gave none for this item.
  std::span<const float> vector_of(std::string_view id) const;

 private:
  struct Column {
    std::string name;
    ColumnUse use;
    bool is_chosen = false;
    Texts cells{};  // None for links and the like, which are large and of no use.
  };

  void judge_columns(const table::Table& table, const std::vector<table::Column>& read,
                     const std::vector<std::string>& features);
  const Column* column_for(const Attribute& attribute) const;
  std::vector<float> mean_vector() const;

  Vocabulary ids_;
  std::vector<Column> columns_;
  bool user_chose_ = false;
  Jagged<float> vectors_;
  std::size_t vector_width_ = 0;
  std::vector<std::string> notes_;
};

// The ids in a table's item column or, in a file with no such column, one a line.
std::vector<std::string> read_item_list(const std::string& path);

}  // namespace onward::sessions
