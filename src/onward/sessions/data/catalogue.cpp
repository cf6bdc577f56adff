#include "onward/sessions/data/catalogue.h"

#include <fmt/core.h>

namespace onward::sessions {

Items make_catalogue(Items known, const clicks::Log& log, const ItemTable* table, Monitor& monitor) {
  Items items = std::move(known);
  const std::size_t old_items = items.size();
  const std::vector<std::size_t> clicks = clicks::count_clicks(log, log.items.size());
  for (Index item = 0; item < clicks.size(); ++item) {
    const Index number = items.ids.add(log.items[item]);
    items.clicks.resize(items.size());
    items.clicks[number] += clicks[item];
  }

  if (table != nullptr) {
    for (const std::string& note : table->describe(items)) monitor.on_note(note);
  } else if (items.size() > old_items && !(items.titles.empty() && items.categories.empty())) {
    monitor.on_note(fmt::format("New items: {}. They have no title or category until --items gives them one",
                                items.size() - old_items));
  }
  return items;
}

}  // namespace onward::sessions
