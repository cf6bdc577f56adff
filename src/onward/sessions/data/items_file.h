#pragma once

#include "onward/sessions/data/items.h"
#include "onward/store/model_file.h"

// A model's catalogue in its file.
namespace onward::sessions {

Items read_items(ModelReader& file);
void add_to(ModelWriter& file, const Items& items);
// Their attributes, event types and how many have no click, as far as there are any.
Json description_of(const Items& items);

}  // namespace onward::sessions
