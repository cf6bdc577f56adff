#include "onward/sessions/data/items.h"

#include <fmt/core.h>
#include <tsl/robin_map.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <numeric>

namespace onward::sessions {
namespace {

// A whole number without the zeros before it or after its point, or "" for any other id.
std::string_view as_number(std::string_view id) {
  if (const std::size_t point = id.find('.'); point != id.npos) {
    if (id.find_first_not_of('0', point + 1) != id.npos) return "";
    id = id.substr(0, point);
  }
  if (id.empty() || id.find_first_not_of("0123456789", id.starts_with('-') ? 1 : 0) != id.npos) return "";
  return id.substr(std::min(id.find_first_not_of('0'), id.size() - 1));
}

}  // namespace

std::vector<Index> Items::find_all(std::span<const std::string> wanted,
                                   std::vector<std::string>& unknown) const {
  std::vector<Index> known;
  for (const std::string& id : wanted) {
    if (const std::optional<Index> item = ids.find(id)) {
      known.push_back(*item);
    } else {
      unknown.push_back(id);
    }
  }
  return known;
}

Json Items::to_json(Index item, const char* figure, Json value) const {
  // A server makes millions of these, and Json's own ways to add a field are several times as slow.
  Json::object_t fields;
  fields.reserve(4);
  fields.emplace_back("id", ids[item]);
  fields.emplace_back(figure, std::move(value));
  if (!title(item).empty()) fields.emplace_back("title", title(item));
  if (!category(item).empty()) fields.emplace_back("category", category(item));
  return fields;
}

std::vector<Index> by_popularity(const std::vector<std::size_t>& clicks) {
  std::vector<Index> order(clicks.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, [&](Index a, Index b) { return clicks[a] > clicks[b]; });
  return order;
}

std::vector<Index> numbers_in(const Vocabulary& items, const Vocabulary& their_ids) {
  std::vector<Index> numbers(their_ids.size());
  for (Index i = 0; i < numbers.size(); ++i) numbers[i] = items.find(their_ids[i]).value_or(items.size() + i);
  return numbers;
}

clicks::Events renumber(clicks::Events sessions, const Vocabulary& their_ids, const Vocabulary& items) {
  const std::vector<Index> numbers = numbers_in(items, their_ids);
  for (Index& item : sessions.values) item = numbers[item];
  return sessions;
}

std::string respelled_ids(const Vocabulary& known, const Vocabulary& their_ids) {
  tsl::robin_map<std::string_view, std::string_view> unknown;  // By number.
  for (Index i = 0; i < their_ids.size(); ++i) {
    const std::string_view number = as_number(their_ids[i]);
    if (!number.empty() && !known.find(their_ids[i])) unknown.emplace(number, their_ids[i]);
  }
  std::size_t count = 0;
  std::string example;
  for (Index i = 0; i < known.size() && !unknown.empty(); ++i) {
    const auto twin = unknown.find(as_number(known[i]));
    if (twin == unknown.end()) continue;
    if (++count == 1) example = fmt::format("{} for {}", twin->second, known[i]);
    unknown.erase(twin);
  }
  // One or two may well be other items.
  if (count < 3 && 2 * count <= their_ids.size()) return "";
  return fmt::format("{} ids differ only in zeros, such as {}, as if a tool had taken them for numbers",
                     count, example);
}

clicks::Events known_clicks(const clicks::Events& sessions, std::size_t item_count) {
  return sessions.select([&](std::size_t event) { return sessions.values[event] < item_count; });
}

}  // namespace onward::sessions
