#pragma once

#include <deque>
#include <map>

#include "onward/clicks/audit.h"
#include "onward/clicks/columns.h"
#include "onward/clicks/numbering.h"

namespace onward::clicks {

// The event types that the user picked, in any letter case.
class TypeChoice {
 public:
  explicit TypeChoice(const std::vector<std::string>& lists);

  bool allows(std::string_view type) const;
  // A misspelt type would silently leave its events out.
  void check_all_among(const std::map<std::string, std::size_t>& seen) const;

 private:
  std::map<std::string, std::string> picked_;  // Folded, and as given.
};

// What one thread has read of an event log: a batch of clicks, and counts that run on.
class alignas(64) EventRows {
 public:
  EventRows(const EventColumns& columns, const TypeChoice& choice, const LogOptions& options,
            std::size_t earlier_lines);

  void read(const table::Row& row);
  // Gives the batch's types the numbers that they have in `types`.
  void number_types(Vocabulary& types);
  void clear_batch();
  void add_counts_to(Reading& reading) const;

  // Until they are numbered, a click's owner and item are places in the lists of ids.
  std::vector<Numbering::Id> item_ids, owner_ids, user_ids;
  std::vector<Click> clicks;
  std::vector<Details> details;
  std::vector<double> orders;
  std::vector<Index> numbers;

  std::vector<MissingItems::Run> presence;  // Of the rows of the types that were picked.

  std::size_t last_line = 0;

 private:
  struct Tally {
    bool allowed;
    std::size_t rows = 0;
  };

  Index count_type(std::string_view name);
  bool holds_items(const table::Row& row, std::string_view cell);
  std::string_view owner_of(const table::Row& row);
  std::string_view user_of(const table::Row& row) const;

  const EventColumns& columns_;
  const TypeChoice& choice_;
  Placeholders placeholders_;
  bool has_details_;
  std::size_t ranks_, rank_, earlier_lines_;
  std::vector<std::string_view> items_;
  std::deque<std::string> line_names_;
  Vocabulary types_;
  std::vector<Tally> tallies_;
  std::vector<Index> type_numbers_;
  std::size_t without_item_ = 0, without_owner_ = 0;
};

}  // namespace onward::clicks
