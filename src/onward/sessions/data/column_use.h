#pragma once

#include <string_view>

#include "onward/sessions/data/items.h"

namespace onward::sessions {

// What the network can make of a column of an item table.
struct ColumnUse {
  Attribute::Kind kind;
  // Why it should not, unless the user names the column. Empty if it should.
  std::string_view objection{};
  bool is_bulky = false;  // Such as links, which are large and say nothing.
};

// By its name and its values. A catalogue is newer than the log, so whatever follows sales or stock would
// tell the network which items are going to be clicked.
ColumnUse judge_column(std::string_view name, const Texts& cells);

}  // namespace onward::sessions
