#include "onward/sessions/filter.h"

#include <set>

namespace onward::sessions {

ItemFilter::ItemFilter(const Items& items, const FilterLists& lists, const Categories* categories) {
  if (!lists.allow && lists.block.empty() && lists.categories.empty()) return;
  flags_.assign(items.size(), lists.allow ? 0 : 1);
  if (lists.allow) set(items, *lists.allow, true);
  set(items, lists.block, false);
  if (lists.categories.empty()) return;
  categories != nullptr ? keep(*categories, lists.categories) : keep(Categories(items), lists.categories);
}

void ItemFilter::set(const Items& items, const std::vector<std::string>& ids, bool allowed) {
  for (const Index item : items.find_all(ids, unknown_)) flags_[item] = allowed ? 1 : 0;
}

void ItemFilter::keep(const Categories& categories, const std::vector<std::string>& names) {
  std::vector<std::uint8_t> kept(flags_.size());
  std::set<const Index*> done;  // A request may name one large category many times.
  for (const std::string& name : names) {
    const std::span<const Index> members = categories.members(name);
    if (!done.insert(members.data()).second) continue;
    for (const Index item : members) kept[item] = flags_[item];
  }
  flags_ = std::move(kept);
}

}  // namespace onward::sessions
