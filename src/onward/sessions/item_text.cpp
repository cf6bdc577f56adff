#include "onward/sessions/item_text.h"

#include <algorithm>
#include <cstring>
#include <iterator>
#include <locale>
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>

#include "onward/base/error.h"

namespace onward::sessions {
namespace {

// Bytes that are not UTF-8 stay as they are, with all that follows them.
std::string lower_case(std::string_view text) {
  static const std::locale utf8("C.UTF-8");
  static const auto& coder = std::use_facet<std::codecvt<wchar_t, char, std::mbstate_t>>(utf8);
  static const auto& letters = std::use_facet<std::ctype<wchar_t>>(utf8);
  std::wstring wide(text.size(), 0);
  std::string lower(2 * text.size(), 0);  // A few small letters are longer than their capitals.
  std::mbstate_t decoding{}, encoding{};
  const char* unread = text.data();
  const wchar_t* unwritten = nullptr;
  wchar_t* wide_end = wide.data();
  char* lower_end = lower.data();
  coder.in(decoding, text.begin(), text.end(), unread, wide.data(), wide.data() + wide.size(), wide_end);
  letters.tolower(wide.data(), wide_end);
  coder.out(encoding, wide.data(), wide_end, unwritten, lower.data(), lower.data() + lower.size(), lower_end);
  lower.resize(lower_end - lower.data());
  return lower.append(unread, text.end());
}

}  // namespace

Categories::Categories(const Items& items) {
  if (items.categories.values.empty()) return;
  Vocabulary spellings;
  std::vector<Index> name_of_spelling, name_of_item(items.size());
  for (Index item = 0; item < items.size(); ++item) {
    const Index spelling = spellings.add(items.category(item));
    if (spelling == name_of_spelling.size())
      name_of_spelling.push_back(names_.add(lower_case(spellings[spelling])));
    name_of_item[item] = name_of_spelling[spelling];
  }
  group_into(members_, names_.size(), [&](const auto& put) {
    for (Index item = 0; item < items.size(); ++item) put(name_of_item[item], item);
  });
}

std::span<const Index> Categories::members(const std::string& category) const {
  if (members_.empty())
    throw InputError("the model has no categories; give it an item table with a category column");
  const std::optional<Index> name = names_.find(lower_case(category));
  if (!name) throw InputError("no item has the category '{}'", category);
  return members_[*name];
}

ItemSearch::ItemSearch(const Items& items) : items_(items), popular_(by_popularity(items.clicks)) {
  for (const Index item : popular_)
    lines_.add_row(
        lower_case(fmt::format("{} {} {}\n", items.ids[item], items.title(item), items.category(item))));
}

Json ItemSearch::find(const std::string& text, std::size_t k) const {
  std::istringstream stream(lower_case(text));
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
