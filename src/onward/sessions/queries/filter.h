#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "onward/sessions/queries/item_text.h"

namespace onward::sessions {

// An item must pass all three. An empty allow list allows nothing; no list allows everything.
struct FilterLists {
  std::optional<std::vector<std::string>> allow{};
  std::vector<std::string> block{};
  std::vector<std::string> categories{};  // Any of them, or empty for all.

  // For categories that a user gave as a list: an empty one allows nothing, as an empty allow list does.
  void keep_to(std::vector<std::string> given_categories) {
    categories = std::move(given_categories);
    if (categories.empty()) allow.emplace();
  }

  bool operator==(const FilterLists&) const = default;
};

// What a query names and the model does not have. It has no effect.
struct Unmatched {
  std::vector<std::string> ids, categories, event_types{};

  std::vector<std::string> notes() const;  // For people.
};

// Which items may be recommended. A default one allows all.
class ItemFilter {
 public:
  ItemFilter() = default;
  // Without `categories` it indexes them itself. Recommender::filter() does that only once.
  // Refuses a list of categories of which no item has any.
  ItemFilter(const Items& items, const FilterLists& lists, const Categories* categories = nullptr);

  bool allows(Index item) const { return flags_.empty() || flags_[item] != 0; }
  // One for each item, or empty if all are allowed.
  std::span<const std::uint8_t> flags() const { return flags_; }
  const Unmatched& unmatched() const { return unmatched_; }

 private:
  void set(const Items& items, const std::vector<std::string>& ids, bool allowed);
  void keep(const Categories& categories, const std::vector<std::string>& names);

  std::vector<std::uint8_t> flags_;
  Unmatched unmatched_;
};

}  // namespace onward::sessions
