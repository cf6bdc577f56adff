#include "onward/sessions/queries/item_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <iterator>
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>

#include "onward/sessions/data/cells.h"
#include "onward/table/text.h"

namespace onward::sessions {

using table::fold_case;

Categories::Categories(const Items& items) {
  if (items.categories.values.empty()) return;
  Vocabulary spellings;
  Jagged<Index> names_of_spelling;
  std::vector<Index> spelling_of_item(items.size());
  for (Index item = 0; item < items.size(); ++item) {
    const Index spelling = spelling_of_item[item] = spellings.add(items.category(item));
    if (spelling == names_of_spelling.size()) names_of_spelling.add_row(add_names(spellings[spelling]));
  }
  group_into(members_, names_.size(), [&](const auto& put) {
    for (Index item = 0; item < items.size(); ++item) {
      for (const Index name : names_of_spelling[spelling_of_item[item]]) put(name, item);
    }
  });
}

std::vector<Index> Categories::add_names(std::string_view cell) {
  std::vector<Index> names{names_.add(category_name(cell))};
  const auto add_name = [&](std::string_view name) { names.push_back(names_.add(category_name(name))); };
  const auto add_category = [&](std::string_view category) { for_each_ancestor(category, true, add_name); };
  for_each_value(cell, "|", add_category);
  // A comma may part categories, as in WooCommerce, or be part of a name. Both readings match.
  if (!cell.contains('|')) for_each_value(cell, ",", add_category);
  std::ranges::sort(names);
  names.erase(std::unique(names.begin(), names.end()), names.end());
  return names;
}

std::span<const Index> Categories::members(const std::string& category) const {
  const std::optional<Index> name = names_.find(category_name(category));
  return name ? members_[*name] : std::span<const Index>();
}

ItemSearch::ItemSearch(const Items& items) : items_(items), popular_(by_popularity(items.clicks)) {
  for (const Index item : popular_)
    lines_.add_row(
        fold_case(fmt::format("{} {} {}\n", items.ids[item], items.title(item), items.category(item))));
}

Json ItemSearch::find(const std::string& text, std::size_t k) const {
  std::istringstream stream(fold_case(text));
  const std::set<std::string> words(std::istream_iterator<std::string>(stream), {});
  // The longest is likely to be the rarest, so it leads the way through the lines.
  const std::string longest = words.empty() ? "\n" : std::ranges::max(words, {}, &std::string::size);

  Json found = Json::array();
  const auto add = [&](Index item) { found.push_back(items_.to_json(item, "clicks", items_.clicks[item])); };
  const std::optional<Index> exact = items_.ids.find(text);
  if (exact) add(*exact);
  const char* all = lines_.values.data();
  for (auto next = lines_.offsets.begin(); found.size() < k;) {
    const void* hit = ::memmem(all + *next, lines_.values.size() - *next, longest.data(), longest.size());
    if (hit == nullptr) break;
    next = std::upper_bound(next, lines_.offsets.end(),
                            static_cast<std::size_t>(static_cast<const char*>(hit) - all));
    const std::size_t line = next - lines_.offsets.begin() - 1;
    const auto is_there = [&](const std::string& word) {
      return text_at(lines_, line).find(word) != std::string::npos;
    };
    if (popular_[line] != exact && std::ranges::all_of(words, is_there)) add(popular_[line]);
  }
  return {{"items", std::move(found)}};
}

}  // namespace onward::sessions
