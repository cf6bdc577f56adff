#include "onward/sessions/filter.h"

#include <algorithm>

#include "onward/base/error.h"

namespace onward::sessions {
namespace {

// Categories are typed by people, so Camping is camping.
std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

}  // namespace

ItemFilter::ItemFilter(const Items& items, const FilterLists& lists) {
  if (!lists.allow && lists.block.empty() && lists.categories.empty()) return;
  flags_.assign(items.size(), lists.allow ? 0 : 1);
  if (lists.allow) set(items, *lists.allow, true);
  set(items, lists.block, false);
  if (!lists.categories.empty()) keep_categories(items, lists.categories);
}

void ItemFilter::set(const Items& items, const std::vector<std::string>& ids, bool allowed) {
  for (const Index item : items.find_all(ids, unknown_)) flags_[item] = allowed ? 1 : 0;
}

void ItemFilter::keep_categories(const Items& items, const std::vector<std::string>& categories) {
  if (items.categories.values.empty()) {
    throw InputError("the model has no categories; give it an item table with a category column");
  }
  Vocabulary wanted;
  for (const std::string& category : categories) wanted.add(lower_case(category));
  std::vector<bool> found(wanted.size());
  for (Index item = 0; item < items.size(); ++item) {
    if (const std::optional<Index> category = wanted.find(lower_case(items.category(item)))) {
      found[*category] = true;
    } else {
      flags_[item] = 0;
    }
  }
  for (Index category = 0; category < wanted.size(); ++category) {
    if (!found[category]) throw InputError("no item has the category '{}'", wanted[category]);
  }
}

}  // namespace onward::sessions
