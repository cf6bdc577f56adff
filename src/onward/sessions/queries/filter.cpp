#include "onward/sessions/queries/filter.h"

#include <set>

#include "onward/base/request_error.h"

namespace onward::sessions {

std::vector<std::string> Unmatched::notes() const {
  std::vector<std::string> lines;
  if (!ids.empty())
    lines.push_back(
        fmt::format("{} allowed or blocked ids are not in the model, such as '{}'", ids.size(), ids[0]));
  for (const std::string& name : categories)
    lines.push_back(fmt::format("no item has the category '{}'", name));
  for (const std::string& name : event_types)
    lines.push_back(fmt::format("the model has not learned the event type '{}'", name));
  return lines;
}

ItemFilter::ItemFilter(const Items& items, const FilterLists& lists, const Categories* categories) {
  if (!lists.allow && lists.block.empty() && lists.categories.empty()) return;
  flags_.assign(items.size(), lists.allow ? 0 : 1);
  if (lists.allow) set(items, *lists.allow, true);
  set(items, lists.block, false);
  if (lists.categories.empty()) return;
  categories != nullptr ? keep(*categories, lists.categories) : keep(Categories(items), lists.categories);
}

void ItemFilter::set(const Items& items, const std::vector<std::string>& ids, bool allowed) {
  for (const Index item : items.find_all(ids, unmatched_.ids)) flags_[item] = allowed ? 1 : 0;
}

void ItemFilter::keep(const Categories& categories, const std::vector<std::string>& names) {
  if (categories.empty()) {
    throw RequestError(RequestError::kUnsupported,
                       "the model has no categories; give it an item table with a category column")
        .about("categories");
  }
  std::vector<std::uint8_t> kept(flags_.size());
  std::set<const Index*> done;  // A request may name one large category many times.
  for (const std::string& name : names) {
    const std::span<const Index> members = categories.members(name);
    if (members.empty()) unmatched_.categories.push_back(name);
    if (!done.insert(members.data()).second) continue;
    for (const Index item : members) kept[item] = flags_[item];
  }
  if (unmatched_.categories.size() == names.size())
    throw RequestError(RequestError::kNotFound, "no item has the category '{}'", names[0])
        .about("categories");
  flags_ = std::move(kept);
}

}  // namespace onward::sessions
