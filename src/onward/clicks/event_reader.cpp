#include <algorithm>
#include <array>
#include <cmath>

#include "onward/base/parallel.h"
#include "onward/clicks/event_rows.h"
#include "onward/clicks/ordering.h"
#include "onward/clicks/readers.h"

namespace onward::clicks {
namespace {

class EventReader : public Reader {
 public:
  explicit EventReader(const LogOptions& options) : options_(options), choice_(options.types) {
    if (!(options.gap_minutes > 0 && options.gap_minutes <= 1e8)) {
      throw InputError("the gap between sessions must be above 0 and at most 100,000,000 minutes");
    }
    rules_.gap = std::llround(options.gap_minutes * table::kMinute);
    // Number 0 is for a click that has none.
    std::vector<Index> numbers;
    users_.add(std::array{Numbering::Id("")}, numbers);
    types_.add("");
  }

  void read(table::TextStream text) override { read_table({std::move(text), wanted_columns(options_)}); }
  void read_arrow(const table::Source& source) override { read_table({source, wanted_columns(options_)}); }

  Texts finish(Log& log) override {
    choice_.check_all_among(reading_.types);
    Texts items = std::move(items_).release(), owners = std::move(owners_).release(),
          users = std::move(users_).release();
    refuse_rounded(owners, rules_.owners_are_users ? "user" : "session", options_);
    if (rules_.owners_are_users) {
      reading_.users = owners.size();
      reading_.gap_minutes = options_.gap_minutes;
    }
    if (rules_.by_time) rules_.plausible = times_.plausible(*options_.ranks);
    Grouping grouping = group_clicks(std::move(store_), rules_, owners, users);
    sort_sessions(grouping, owners);
    audit_sessions(grouping, rules_, owners, options_, reading_);
    gather_sessions(grouping, owners, rules_.owners_are_users, log);
    if (rules_.keep_types) log.types = types_.ids();
    if (rules_.keep_users) log.users = std::move(users);
    log.reading = std::move(reading_);
    return items;
  }

 private:
  void read_table(table::Table table) {
    table.set_tolerance(tolerance_of(options_));
    EventColumns columns(table, options_);
    adopt(columns, table.name());
    if (rules_.owners_are_users && rules_.keep_users) columns.user = columns.owner;

    std::vector<EventRows> workers(thread_count(), EventRows(columns, choice_, options_, last_line_));
    const auto number = [&](Numbering& numbering, auto ids, auto field) {
      return [&, into = &numbering, ids, field](std::size_t worker) {
        EventRows& rows = workers[worker];
        into->add(rows.*ids, rows.numbers);
        for (Click& click : rows.clicks) click.*field = rows.numbers[click.*field];
      };
    };
    const auto number_users = [&](std::size_t worker) {
      EventRows& rows = workers[worker];
      users_.add(rows.user_ids, rows.numbers);
      for (std::size_t i = 0; i < rows.numbers.size(); ++i) rows.details[i].user = rows.numbers[i];
    };
    table::TimeDirection direction;
    const auto store = [&](std::size_t worker) {
      EventRows& rows = workers[worker];
      rows.number_types(types_);
      for (const MissingItems::Run& run : rows.presence) missing_items_.add(run);
      for (const Click& click : rows.clicks) {
        direction.add(click.owner, click.time);
        times_.add(click.time);
      }
      store_.add(rows.clicks, rows.details, rows.orders);
      rows.clear_batch();
    };
    std::vector<table::Table::Stage> stages{number(owners_, &EventRows::owner_ids, &Click::owner),
                                            number(items_, &EventRows::item_ids, &Click::item)};
    if (columns.user) stages.emplace_back(number_users);
    stages.emplace_back(store);
    table.scan([&](std::size_t worker, const table::Row& row) { workers[worker].read(row); }, stages);

    reading_.bad_rows += table.bad_rows();
    for (const EventRows& rows : workers) {
      rows.add_counts_to(reading_);
      last_line_ = std::max(last_line_, rows.last_line);
    }
    missing_items_.end_file(table.name(), columns.item.name, options_);
    // A list is in order already, and an order column that is always there leaves no ties.
    const bool rows_decide = !columns.item_is_list && !columns.has_full_order;
    const bool newest_first = rows_decide && settle_direction(direction, table.name(), options_);
    if (newest_first) reading_.newest_first.push_back(table.name());
    store_.end_file(newest_first);
  }

  // Files may name their columns differently, but must order their clicks alike.
  void adopt(const EventColumns& columns, const std::string& file) {
    Reading own;
    own.columns = {columns.names()};
    for (const std::string_view meaning : {"session", "user", "time", "order"}) {
      if (reading_.columns.empty() || own.has(meaning) == reading_.has(meaning) ||
          (meaning == "order" && columns.time))
        continue;
      throw InputError("{} has {} {} column, unlike the files before it; give all of them the same columns",
                       file, own.has(meaning) ? "one" : "no", meaning);
    }
    auto& seen = reading_.columns;
    if (std::find(seen.begin(), seen.end(), own.columns[0]) == seen.end()) seen.push_back(own.columns[0]);
    rules_.by_time = columns.time.has_value();
    rules_.by_order |= columns.order.has_value();
    rules_.has_other_columns |= !columns.others.empty();
    rules_.owners_are_users = columns.owner_is_user;
    if (!options_.keep_columns) return;
    rules_.keep_times = rules_.by_time;
    rules_.keep_types |= columns.type.has_value();
    rules_.keep_users |= columns.user || columns.owner_is_user;
  }

  const LogOptions& options_;
  TypeChoice choice_;
  GroupingRules rules_;
  Numbering items_, owners_, users_;
  Vocabulary types_;
  ClickStore store_;
  table::TimeHistogram times_;
  MissingItems missing_items_;
  Reading reading_;
  std::size_t last_line_ = 0;
};

}  // namespace

std::unique_ptr<Reader> event_reader(const LogOptions& options) {
  return std::make_unique<EventReader>(options);
}

}  // namespace onward::clicks
