#pragma once

#include "onward/sessions/model/model.h"
#include "onward/train/monitor.h"

// How items get their first vectors.
namespace onward::sessions {

// The model with what the table says of its items. If it has learned what items are made of, the table's new
// ones join it, and every listed item with no click gets the vector of its attributes. The others keep
// theirs.
Model add_items(Model model, const ItemTable& table, Monitor& monitor);

// Takes a network's item vectors apart for training. `known` has the items that it has learned so far, if
// any.
void start_items(SrGnn& network, const Items& items, const Items* known, const ItemTable* table,
                 Monitor& monitor);

}  // namespace onward::sessions
