#include "onward/clicks/event_rows.h"

#include <algorithm>

namespace onward::clicks {

using table::Row;

TypeChoice::TypeChoice(const std::vector<std::string>& lists) {
  for (std::string_view rest : lists) {
    while (!rest.empty()) {
      const std::string_view type = table::trim(table::take_until(rest, ','));
      picked_.emplace(table::fold_case(type), type);
    }
  }
}

bool TypeChoice::allows(std::string_view type) const {
  return picked_.empty() || picked_.contains(table::fold_case(type));
}

void TypeChoice::check_all_among(const std::map<std::string, std::size_t>& seen) const {
  if (picked_.empty()) return;
  auto unseen = picked_;
  std::string known;
  for (const auto& [type, rows] : seen) {
    unseen.erase(table::fold_case(type));
    if (known.size() < 400) known += " " + table::excerpt(type);
  }
  if (unseen.empty()) return;
  throw InputError("no event has the type {}; --types can pick from{}",
                   table::excerpt(unseen.begin()->second), known);
}

EventRows::EventRows(const EventColumns& columns, const TypeChoice& choice, const LogOptions& options,
                     std::size_t earlier_lines)
    : columns_(columns),
      choice_(choice),
      placeholders_(options),
      has_details_(columns.type || columns.user || columns.item_is_list || !columns.others.empty()),
      ranks_(options.ranks->count()),
      rank_(options.ranks->mine()),
      earlier_lines_(earlier_lines) {}

[[gnu::flatten]] void EventRows::read(const Row& row) {
  const Index type = columns_.type ? count_type(row.text(*columns_.type)) : 0;
  if (columns_.type && !tallies_[type].allowed) return;
  const std::string_view cell = row.text(columns_.item);
  const bool has_item = holds_items(row, cell);
  if (presence.empty() || presence.back().type != type || presence.back().has_item != has_item)
    presence.push_back({row.line(), 0, type, has_item});
  ++presence.back().rows;
  if (!has_item) {
    ++without_item_;
    return;
  }
  const std::string_view owner = owner_of(row);
  if (owner.empty()) {
    ++without_owner_;
    return;
  }
  last_line = earlier_lines_ + row.line();
  const table::Time time = columns_.time    ? columns_.time_of(row)
                           : columns_.order ? 0
                                            : static_cast<table::Time>(last_line);
  const double order = columns_.order ? columns_.order_of(row) : 0;
  std::uint32_t others = columns_.others.empty() ? 0 : row.fingerprint(columns_.others);
  const bool mine = ranks_ == 1 || hash_of(owner) % ranks_ == rank_;
  const auto add = [&](std::string_view item) {
    item_ids.emplace_back(item);  // Of every row, so that all ranks number the items alike.
    if (!mine) return;
    clicks.emplace_back() = {time, static_cast<Index>(owner_ids.size()),
                             static_cast<Index>(item_ids.size() - 1)};
    owner_ids.emplace_back(owner);
    if (columns_.user) user_ids.emplace_back(user_of(row));
    if (columns_.order) orders.push_back(order);
    // An item that a list repeats is no copy.
    if (has_details_) details.emplace_back() = {.type = type, .others = others++};
  };
  columns_.item_is_list ? void(std::ranges::for_each(items_, add)) : add(cell);
}

// Leaves those of a list in items_.
bool EventRows::holds_items(const Row& row, std::string_view cell) {
  if (placeholders_.is_no_item(cell)) return false;
  if (!columns_.item_is_list) {
    row.check_id(columns_.item, cell);
    return true;
  }
  row.list(columns_.item, items_);
  std::erase_if(items_, [&](std::string_view item) { return placeholders_.is_no_item(item); });
  return !items_.empty();
}

Index EventRows::count_type(std::string_view name) {
  // Most logs have a few types, which are sooner compared than hashed.
  const Index few = std::min<std::size_t>(types_.size(), 8);
  Index type = 0;
  while (type < few && types_[type] != name) ++type;
  if (type == few) type = types_.add(name);
  if (type == tallies_.size()) tallies_.push_back({choice_.allows(name)});
  ++tallies_[type].rows;
  return type;
}

// Empty if the user has said that the row has none.
std::string_view EventRows::owner_of(const Row& row) {
  if (!columns_.owner) return line_names_.emplace_back(std::to_string(earlier_lines_ + row.line()));
  const std::string_view id = row.id(*columns_.owner);
  if (!placeholders_.is_nobody(id)) return id;
  if (placeholders_.is_declared_missing(id)) return {};
  // As an id, it would join strangers' clicks into one session.
  row.reject(*columns_.owner, "stands for a missing id (see --missing and --real)");
}

// Nobody asked for this column, so whatever it holds costs no row.
std::string_view EventRows::user_of(const Row& row) const {
  const std::string_view user = row.is_readable(*columns_.user) ? row.text(*columns_.user) : "";
  return placeholders_.is_nobody(user) || user.size() > table::kMaxIdBytes ? "" : user;
}

void EventRows::number_types(Vocabulary& types) {
  if (!columns_.type) return;
  while (type_numbers_.size() < types_.size())
    type_numbers_.push_back(types.add(types_[type_numbers_.size()]));
  for (Details& more : details) more.type = type_numbers_[more.type];
  for (MissingItems::Run& run : presence) run.type = type_numbers_[run.type];
}

void EventRows::clear_batch() {
  item_ids.clear();
  owner_ids.clear();
  user_ids.clear();
  clicks.clear();
  details.clear();
  orders.clear();
  presence.clear();
  line_names_.clear();
}

void EventRows::add_counts_to(Reading& reading) const {
  reading.rows_without_item += without_item_;
  reading.rows_without_owner += without_owner_;
  for (Index type = 0; type < types_.size(); ++type) {
    reading.types[std::string(types_[type])] += tallies_[type].rows;
    if (!tallies_[type].allowed) reading.rows_of_other_types += tallies_[type].rows;
  }
}

}  // namespace onward::clicks
