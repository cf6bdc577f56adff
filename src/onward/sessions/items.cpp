#include "onward/sessions/items.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <numeric>

namespace onward::sessions {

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

Jagged<Index> renumber(const Jagged<Index>& sessions, const Vocabulary& their_ids, const Vocabulary& items) {
  const std::vector<Index> numbers = numbers_in(items, their_ids);
  Jagged<Index> renumbered = sessions;
  for (Index& item : renumbered.values) item = numbers[item];
  return renumbered;
}

Jagged<Index> known_clicks(const Jagged<Index>& sessions, std::size_t item_count) {
  Jagged<Index> known;
  for (std::size_t session = 0; session < sessions.size(); ++session) {
    std::ranges::copy_if(sessions[session], std::back_inserter(known.values),
                         [&](Index item) { return item < item_count; });
    known.end_row();
  }
  return known;
}

}  // namespace onward::sessions
