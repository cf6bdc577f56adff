#pragma once

#include "onward/sessions/data/items.h"
#include "onward/store/model_file.h"

// A model's catalogue in its file.
namespace onward::sessions {

Items read_items(ModelReader& file);
void add_to(ModelWriter& file, const Items& items);

}  // namespace onward::sessions
