#pragma once

#include "onward/clicks/log.h"
#include "onward/sessions/data/item_table.h"
#include "onward/sessions/model/settings.h"
#include "onward/train/monitor.h"

namespace onward::sessions {

// The items that a network is then built for: the `known` ones of an earlier model, which keep their numbers,
// and after them the log's new ones. They gain the log's clicks, and what the table says of them, if there is
// one. With Settings::attributes, its other items follow. If ranks share the log, each calls this.
Items make_catalogue(Items known, const clicks::Log& log, const ItemTable* table, Monitor& monitor,
                     const Settings& settings = {});

// Adds the table's items that are not there yet, with no clicks.
void add_unclicked(Items& items, const ItemTable& table);

// By how much the logits of Items::backlog are lowered. Each of them scores as if it were as much in demand
// as a clicked item of its kind, so thousands would fill every list. Most of such a crowd is old stock.
float backlog_handicap(const Items& items);

}  // namespace onward::sessions
