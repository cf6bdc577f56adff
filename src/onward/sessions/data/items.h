#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "onward/base/json.h"
#include "onward/base/vocabulary.h"
#include "onward/clicks/events.h"

namespace onward::sessions {

// A column of the item table that the network learns from.
struct Attribute {
  enum class Kind { kTitle, kCategory, kWords, kLabels, kNumber };

  std::string name;
  Kind kind;
  Texts cells{};                // Titles and categories are kept by Items instead.
  std::vector<double> knots{};  // Ascending. A number is a blend of the two around it.
};

// The catalogue of a model.
struct Items {
  static constexpr std::size_t kMostEventTypes = 32;

  Vocabulary ids;
  std::vector<std::size_t> clicks;  // How often training saw each, which may be never.
  Texts titles, categories;         // Empty without an item table. Bars part an item's categories.

  // A flag for each item that came with very many others and is not clicked yet, or empty if there is none.
  std::vector<std::uint8_t> backlog;

  std::vector<Attribute> attributes;
  Vocabulary tokens;                 // The words, labels and knots that have weights, as NAME:VALUE.
  std::vector<float> vector_centre;  // The mean of the user's own item vectors, if training had any.
  Vocabulary event_types;            // In folded case. Number 0 is for an event with no known type.

  std::size_t size() const { return ids.size(); }
  std::string_view title(Index item) const { return item < titles.size() ? text_at(titles, item) : ""; }
  std::string_view category(Index item) const {
    return item < categories.size() ? text_at(categories, item) : "";
  }
  const Texts& cells(const Attribute& attribute) const {
    using enum Attribute::Kind;
    return attribute.kind == kTitle ? titles : attribute.kind == kCategory ? categories : attribute.cells;
  }
  // Whether an item can have a vector before its first click.
  bool has_features() const { return !attributes.empty() || tokens.size() > 0 || !vector_centre.empty(); }
  // How many of the items training saw.
  std::size_t clicked() const { return size() - std::count(clicks.begin(), clicks.end(), 0); }
  // The known ones of these ids, in order. The others are added to `unknown`.
  std::vector<Index> find_all(std::span<const std::string> wanted, std::vector<std::string>& unknown) const;
  // The item's id, one figure about it, and its title and category if it has them.
  Json to_json(Index item, const char* figure, Json value) const;
};

// The positions of the counts, largest first; equal ones keep their order.
std::vector<Index> by_popularity(const std::vector<std::size_t>& clicks);

// For each of their ids, its number among `items`. One that is not there gets a number from items.size() up.
std::vector<Index> numbers_in(const Vocabulary& items, const Vocabulary& their_ids);
// Sessions in those numbers.
clicks::Events renumber(clicks::Events sessions, const Vocabulary& their_ids, const Vocabulary& items);

// If their ids look like the known ones after a tool took them for numbers, such as 1001.0 for 1001 or 7 for
// 007, a clause that says so. Otherwise "".
std::string respelled_ids(const Vocabulary& known, const Vocabulary& their_ids);

// Without the events whose items have numbers from `item_count` up.
clicks::Events known_clicks(const clicks::Events& sessions, std::size_t item_count);

}  // namespace onward::sessions
