#pragma once

#include <optional>
#include <vector>

#include "onward/clicks/log.h"
#include "onward/table/table.h"
#include "onward/table/time_column.h"

namespace onward::clicks {

// Every column that an event log may have.
std::vector<table::ColumnSpec> wanted_columns(const LogOptions& options);

// The columns of one event log.
struct EventColumns {
  EventColumns(const table::Table& table, const LogOptions& options);

  Reading::Columns names() const;

  // A column that was only guessed never costs a row: an order is then NaN where it is no number, and a time
  // that is none stops the run.
  table::Time time_of(const table::Row& row) const;
  double order_of(const table::Row& row) const;

  table::Column item;
  bool item_is_list = false;
  std::optional<table::Column> owner;  // The session or the user. Without one, each row's list is a session.
  bool owner_is_user = false;
  std::optional<table::TimeColumn> time;
  std::optional<table::Column> order, type;
  bool has_full_order = false;        // Whether the first rows all have an order.
  std::optional<table::Column> user;  // Beside a session, whose numbers may restart for each user.
  std::vector<table::Column> others;  // Which only tell a copy of a row from a row like it.

 private:
  void choose_item(const table::Table& table, const LogOptions& options);
  void choose_owner(const table::Table& table, const LogOptions& options);
  void choose_time(const table::Table& table, const LogOptions& options);
  void choose_others(const table::Table& table, const LogOptions& options);
  bool is_taken(std::size_t position) const;

  bool order_is_named_, time_is_guessed_ = false;
};

}  // namespace onward::clicks
