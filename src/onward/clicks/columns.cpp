#include "onward/clicks/columns.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "onward/table/text.h"

namespace onward::clicks {
namespace {

using table::Column;
using table::ColumnSpec;
using table::Table;

constexpr std::string_view kNoTime = "none";

ColumnSpec wanted_item(const LogOptions& options) {
  return {"item",
          {"item_id product_id aid article_id click_article_id", "item product",
           "sku sku_id product_sku stock_code item_code product_code asin iid item_idx",
           "content_id video_id movie_id track_id song_id news_id listing_id hotel_id page_id"},
          "--item",
          options.item};
}

ColumnSpec wanted_item_list() {
  return {"list of items",
          {"items item_ids item_list item_id_list item_sequence item_id_seq product_ids product_id_list "
           "products aids",
           "prev_items"},
          "--item"};
}

ColumnSpec wanted_session(const LogOptions& options) {
  return {"session",
          {"session_id user_session session_key", "session visit_id sid sess_id session_id_hash session_idx"},
          "--session",
          options.session};
}

ColumnSpec wanted_basket() {
  return {"session", {"invoice_no invoice invoice_id basket_id order_id transaction_id"}, "--session"};
}

ColumnSpec wanted_user(const LogOptions& options) {
  return {"user",
          {"user_id", "user uid visitor_id customer_id",
           "client_id user_pseudo_id anonymous_id device_id cookie_id visitor customer",
           "account_id member_id account member"},
          "--user",
          options.user};
}

ColumnSpec wanted_order(const LogOptions& options) {
  return {
      "order of clicks",
      {"timeframe sequence seq sequence_number seq_no seq_num event_order click_order event_index hit_number "
       "add_to_cart_order",
       "step", "order position"},
      "--order",
      options.order};
}

ColumnSpec wanted_type(const LogOptions& options) {
  return {"event type",
          {"event_type", "event_name behavior_type action_type interaction_type", "event action behavior",
           "type"},
          "--type-column",
          options.type};
}

bool is_list(std::string_view value) { return value.starts_with('[') && value.ends_with(']'); }

template <class Test>
std::size_t count_in_sample(const Table& table, const Column& column, const Test& test) {
  const std::vector<std::string_view> values = table.sample(column);
  return std::count_if(values.begin(), values.end(), test);
}

template <class Test>
bool mostly(const Table& table, const Column& column, const Test& test) {
  return 2 * count_in_sample(table, column, test) > table.sample(column).size();
}

// A "position" may be an item's place in a list. Those repeat within a session, as places in an order do not.
bool is_rank(const Table& table, const Column& order, const std::optional<Column>& owner) {
  if (!owner || table::fold(order.name) != "position") return false;
  const std::vector<std::string_view> places = table.sample(order), owners = table.sample(*owner);
  std::set<std::pair<std::string_view, std::string_view>> different;
  for (std::size_t row = 0; row < places.size() && places.size() == owners.size(); ++row)
    different.emplace(owners[row], places[row]);
  return !different.empty() && 50 * (places.size() - different.size()) > places.size();
}

// For a log in which no column has a time's usual name: going by the order of rows could be silently wrong.
std::optional<Column> time_by_values(const Table& table, const std::vector<Column>& unused) {
  std::vector<Column> dates, numbers;
  for (const Column& column : unused) {
    if (table::holds_dates(table, column)) {
      dates.push_back(column);
    } else if (mostly(table, column, table::is_recent_time)) {
      numbers.push_back(column);
    }
  }
  if (dates.size() == 1 && numbers.empty()) return dates[0];
  std::string listed;
  for (const auto* kind : {&dates, &numbers}) {
    for (const Column& column : *kind) listed += (listed.empty() ? "" : " or ") + column.name;
  }
  if (listed.empty()) return std::nullopt;
  throw InputError(
      "{}: the time could be in {}; give its name or position with --time, or keep the order of the "
      "rows with --time {}",
      table.name(), listed, kNoTime);
}

}  // namespace

std::vector<ColumnSpec> wanted_columns(const LogOptions& options) {
  return {
      wanted_item(options), wanted_item_list(),    wanted_session(options),          wanted_basket(),
      wanted_user(options), wanted_order(options), table::wanted_time(options.time), wanted_type(options)};
}

EventColumns::EventColumns(const Table& table, const LogOptions& options)
    : order_is_named_(!options.order.empty()) {
  choose_item(table, options);
  choose_owner(table, options);
  if (owner && owner->position == item.position) {
    throw InputError("{}: {} cannot hold both the items and who clicked them; see --item and --session",
                     table.name(), item.name);
  }

  // A column called "order" may as well hold order ids, and be empty for other clicks.
  order = table.find(wanted_order(options));
  const auto is_number = [](std::string_view value) {
    return table::parse_number(value, table::DecimalMark::kPoint) ||
           table::parse_number(value, table::DecimalMark::kComma);
  };
  const std::size_t ordered = order ? count_in_sample(table, *order, is_number) : 0,
                    rows = table.sample(item).size();
  if (order && !order_is_named_ &&
      (is_taken(order->position) || 2 * ordered <= rows || is_rank(table, *order, owner)))
    order.reset();
  has_full_order = order && ordered >= rows;
  choose_time(table, options);

  const ColumnSpec types = wanted_type(options);
  const bool needs_type = !options.types.empty() || !options.type.empty();
  if (needs_type || types.matches(table.column_names()).size() == 1) type = table.require(types);
  choose_others(table, options);
}

void EventColumns::choose_others(const Table& table, const LogOptions& options) {
  const std::vector<std::size_t> users = wanted_user(options).matches(table.column_names());
  if (owner && !users.empty() && !is_taken(users[0])) user = table.column(users[0]);
  for (std::size_t position = 0; position < table.column_names().size(); ++position) {
    const auto is_it = [&](const std::optional<Column>& column) {
      return column && column->position == position;
    };
    if (is_taken(position) || is_it(order) || is_it(type) || is_it(user)) continue;
    if (Column column = table.column(position); !time || !time->reads(column))
      others.push_back(std::move(column));
  }
}

table::Time EventColumns::time_of(const table::Row& row) const {
  try {
    return (*time)(row);
  } catch (const table::BadRow& error) {
    if (!time_is_guessed_) throw;
    throw InputError(
        "{}: {}. It was taken for the time, since it holds dates; say so with --time, or keep the order of "
        "the rows with --time {}",
        row.place(), error.what(), kNoTime);
  }
}

double EventColumns::order_of(const table::Row& row) const {
  if (order_is_named_) return row.number(*order);
  if (!row.is_readable(*order)) return NAN;
  return table::parse_number(row.text(*order), order->decimal_mark).value_or(NAN);
}

void EventColumns::choose_item(const Table& table, const LogOptions& options) {
  std::optional<Column> found = table.find(wanted_item(options));
  if (!found) found = table.find(wanted_item_list());
  item = found ? *found : table.require(wanted_item(options));

  item_is_list = !wanted_item_list().matches({&item.name, 1}).empty() || mostly(table, item, is_list);
}

void EventColumns::choose_owner(const Table& table, const LogOptions& options) {
  const auto filled = [&](const Column& column) {
    return count_in_sample(table, column,
                           [](std::string_view value) { return !table::means_missing(value); });
  };
  if (options.user.empty()) owner = table.find(wanted_session(options));
  if (owner && (!options.session.empty() || filled(*owner) > 0)) return;

  // Orders are the sessions of a sales table. In a log of clicks, only a few rows have one.
  const auto basket = options.user.empty() ? table.find(wanted_basket()) : std::nullopt;
  if (basket && filled(*basket) >= 0.95 * filled(item)) {
    owner = basket;
  } else if (const auto visitor = table.find(wanted_user(options))) {
    owner = visitor;
    owner_is_user = !item_is_list;
  } else if (!item_is_list) {
    owner = table.require(wanted_session(options));
  }
}

void EventColumns::choose_time(const Table& table, const LogOptions& options) {
  std::optional<Column> found;
  if (options.time != kNoTime) found = table.find(table::wanted_time(options.time));
  if (!found && options.time != kNoTime && item_is_list) {
    found = table.find({"time", {"session_start session_start_time", "start_time started_at"}, "--time"});
  }
  if (!found && options.time != kNoTime) {
    const std::vector<ColumnSpec> known = wanted_columns(options);
    std::vector<Column> unused;
    for (std::size_t position = 0; position < table.column_names().size(); ++position) {
      const std::string& name = table.column_names()[position];
      const bool is_id = table::fold(name).ends_with("id") || table::count_found(known, {&name, 1}) > 0;
      if (!is_id && !is_taken(position) && !(order && order->position == position))
        unused.push_back(table.column(position));
    }
    found = time_by_values(table, unused);
    time_is_guessed_ = true;
  }
  // A list of items is in order already, and needs no list of times beside it.
  if (found && !(item_is_list && mostly(table, *found, is_list)))
    time.emplace(table, *found, options.time_format);
  if (!time && owner && owner_is_user) {
    throw InputError(
        "{0} has no session ids, and no times at which to cut the clicks of each {1} into sessions; name "
        "a column with --session or --time, or make each user one session with --session {2}",
        table.name(), owner->name, owner->position + 1);
  }
}

bool EventColumns::is_taken(std::size_t position) const {
  return position == item.position || (owner && position == owner->position);
}

Reading::Columns EventColumns::names() const {
  Reading::Columns chosen;
  if (owner) chosen.emplace_back(owner_is_user ? "user" : "session", owner->name);
  chosen.emplace_back("item", item.name);
  if (time) chosen.emplace_back("time", time->name());
  if (order) chosen.emplace_back("order", order->name);
  if (type) chosen.emplace_back("type", type->name);
  return chosen;
}

}  // namespace onward::clicks
