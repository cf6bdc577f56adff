#pragma once

#include <vector>

#include "onward/sessions/data/item_table.h"

namespace onward::sessions {

// What some items are made of, beside their own rows.
struct ItemFeatures {
  Jagged<Index> tokens;
  std::vector<float> weights;  // Of each of those. An attribute's n tokens weigh 1 / √n each.
  std::vector<float> vectors;  // The user's own, centred and of length 1, or zero. Empty if there are none.

  bool has_any(std::size_t row) const;
};

// Gives the items the tokens that they lack so far, if several items share one and a clicked item can teach
// it. The ones they have keep their numbers.
void add_tokens(Items& items);

// A row for each of `which`. Only a table has the user's vectors.
ItemFeatures features_of(const Items& items, std::span<const Index> which, const ItemTable* table);
ItemFeatures features_of(const Items& items, const ItemTable* table);

// For each item, the chance that a step of training does without its own row, so that its features learn to
// stand alone as they must for a new item. It is `rate` for a rare item that its features tell from all
// others.
std::vector<float> own_row_dropout(const Items& items, const ItemFeatures& features, double rate);

}  // namespace onward::sessions
