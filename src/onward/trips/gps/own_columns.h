#pragma once

#include <vector>

#include "onward/table/table.h"
#include "onward/trips/gps/traces.h"

namespace onward {

// Adds the rows of one table to OwnColumns. A column that the table lacks is empty there.
class OwnColumnReader {
 public:
  // `own` must outlive this.
  OwnColumnReader(const std::vector<table::Column>& columns, OwnColumns& own);

  // Returns the number for Fix::row. Rows in a run that are alike share one.
  Index add(const table::Row& row);

 private:
  OwnColumns& own_;
  std::vector<std::optional<table::Column>> columns_;  // For each of own_.names.
  std::vector<std::string_view> cells_;
};

}  // namespace onward
