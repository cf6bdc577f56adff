#include "onward/sessions/data/catalogue.h"

#include <fmt/core.h>

#include <cmath>

#include "onward/sessions/data/events.h"
#include "onward/sessions/data/features.h"

namespace onward::sessions {
namespace {

// So many new items for each clicked one may well be a launch.
constexpr double kLaunchShare = 0.15;

void add_clicks(Items& items, const clicks::Log& log) {
  const std::vector<std::size_t> clicks = clicks::count_clicks(log, log.items.size());
  for (Index item = 0; item < clicks.size(); ++item) {
    const Index number = items.ids.add(log.items[item]);
    items.clicks.resize(items.size());
    items.clicks[number] += clicks[item];
    if (number < items.backlog.size()) items.backlog[number] = 0;
  }
  if (!items.backlog.empty()) items.backlog.resize(items.size());
}

}  // namespace

Items make_catalogue(Items known, const clicks::Log& log, const ItemTable* table, Monitor& monitor,
                     const Settings& settings) {
  Items items = std::move(known);
  const std::size_t old_items = items.size();
  add_clicks(items, log);
  add_event_types(items, log);

  if (table == nullptr) {
    if (items.size() > old_items &&
        !(items.titles.empty() && items.categories.empty() && !items.has_features())) {
      monitor.on_note(
          fmt::format("New items: {}. They have no title or category until --items gives them one",
                      items.size() - old_items));
    }
    return items;
  }
  table->check_ids(items);
  const std::string choice = settings.attributes ? table->choose_attributes(items) : "";
  // Items with no click have fewer than any --min-count.
  if (items.has_features() && log.reading.min_count <= 1) add_unclicked(items, *table);
  for (const std::string& note : table->describe(items)) monitor.on_note(note);
  if (!choice.empty()) monitor.on_note(choice);
  add_tokens(items);
  return items;
}

void add_unclicked(Items& items, const ItemTable& table) {
  const std::size_t before = items.size(), clicked = items.clicked();
  for (Index row = 0; row < table.ids().size(); ++row) items.ids.add(table.ids()[row]);
  items.clicks.resize(items.size());
  const bool is_backlog = items.size() - before > kLaunchShare * clicked;
  if (!is_backlog && items.backlog.empty()) return;
  items.backlog.resize(before);
  items.backlog.resize(items.size(), is_backlog ? 1 : 0);
}

float backlog_handicap(const Items& items) {
  const double count = std::ranges::count(items.backlog, 1);
  return count == 0 ? 0
                    : static_cast<float>(std::log(std::max(1.0, count / (kLaunchShare * items.clicked()))));
}

}  // namespace onward::sessions
