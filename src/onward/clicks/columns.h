#pragma once

#include <optional>
#include <vector>

#include "onward/clicks/log.h"
#include "onward/table/table.h"
#include "onward/table/time_column.h"

namespace onward::clicks {

// Every column that an event log may have.
std::vector<table::Wanted> wanted_columns(const LogOptions& options);

// The columns of one event log.
struct EventColumns {
  EventColumns(const table::Table& table, const LogOptions& options);

  Reading::Columns names() const;

  table::Column item;
  bool item_is_list = false;
  std::optional<table::Column> owner;  // The session or the user. Without one, each row's list is a session.
  bool owner_is_user = false;
  std::optional<table::TimeColumn> time;
  std::optional<table::Column> order, type;

 private:
  void choose_item(const table::Table& table, const LogOptions& options);
  void choose_owner(const table::Table& table, const LogOptions& options);
  void choose_time(const table::Table& table, const LogOptions& options);
  bool is_taken(std::size_t position) const;
};

}  // namespace onward::clicks
