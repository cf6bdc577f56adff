#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "onward/table/table.h"

namespace onward {

// Which ways a row of a street table may be driven, relative to the order of its nodes.
enum class Flow : std::uint8_t {
  kForward,
  kBackward,
  kBoth,
  kUntagged,  // Both, as in OpenStreetMap, unless the table lists each direction in a row of its own.
  kClosed,
};

// What a value of `oneway` means, if it is a known one.
std::optional<Flow> parse_oneway(std::string_view text);

// The columns in which a table gives that: pgRouting's costs, GMNS's `directed`, `oneway` or `two_way`.
class FlowColumns {
 public:
  // For opening the Table.
  static std::vector<table::ColumnSpec> wanted();

  explicit FlowColumns(const table::Table& table);

  bool found() const { return reverse_cost_ || oneway_ || two_way_; }
  // Without such columns, every row is a directed edge.
  Flow operator()(const table::Row& row) const;

 private:
  std::optional<table::Column> cost_, reverse_cost_, oneway_, two_way_;
  bool lettered_ = false;  // Geofabrik writes B, F and T, where others mean false and true by F and T.
};

}  // namespace onward
