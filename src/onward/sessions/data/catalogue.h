#pragma once

#include "onward/clicks/log.h"
#include "onward/sessions/data/item_table.h"
#include "onward/train/monitor.h"

namespace onward::sessions {

// The items that a network is then built for: the `known` ones of an earlier model, which keep their numbers,
// and after them the log's new ones. They gain the log's clicks, and what the table says of them, if there is
// one. If ranks share the log, each calls this.
Items make_catalogue(Items known, const clicks::Log& log, const ItemTable* table, Monitor& monitor);

}  // namespace onward::sessions
