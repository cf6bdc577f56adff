#include <algorithm>
#include <cmath>
#include <set>

#include "onward/base/parallel.h"
#include "onward/clicks/columns.h"
#include "onward/clicks/numbering.h"
#include "onward/clicks/ordering.h"
#include "onward/clicks/readers.h"
#include "onward/table/text.h"

namespace onward::clicks {
namespace {

using table::Row;

// The event types that the user picked, in any letter case.
class TypeChoice {
 public:
  explicit TypeChoice(const std::vector<std::string>& lists) {
    for (std::string_view rest : lists) {
      while (!rest.empty()) picked_.emplace(table::trim(table::take_until(rest, ',')));
    }
  }

  bool allows(std::string_view type) const {
    const auto is_it = [&](const std::string& picked) { return same(picked, type); };
    return picked_.empty() || std::any_of(picked_.begin(), picked_.end(), is_it);
  }

  // A misspelt type would silently leave its events out.
  void check_all_among(const std::map<std::string, std::size_t>& seen) const {
    for (const std::string& picked : picked_) {
      if (std::any_of(seen.begin(), seen.end(), [&](const auto& type) { return same(picked, type.first); }))
        continue;
      std::string known;
      for (const auto& type : seen) known += known.size() < 400 ? " " + table::excerpt(type.first) : "";
      throw InputError("no event has the type {}; --types can pick from{}", table::excerpt(picked), known);
    }
  }

 private:
  static bool same(std::string_view a, std::string_view b) { return table::fold(a) == table::fold(b); }

  std::set<std::string> picked_;
};

// What one thread has read of a file.
class alignas(64) Portion {
 public:
  Portion(const EventColumns& columns, const TypeChoice& choice, const Ranks& ranks,
          std::size_t earlier_lines)
      : columns_(columns),
        choice_(choice),
        ranks_(ranks.count()),
        rank_(ranks.mine()),
        earlier_lines_(earlier_lines) {}

  void read(const Row& row) {
    if (columns_.type && !count_type(row.text(*columns_.type))) return;
    if (row.text(columns_.item).empty()) {
      ++without_item_;  // A search or a page view, which is no fault of the log.
      return;
    }
    const Numbering::Id owner(owner_of(row));
    last_line = earlier_lines_ + row.line();
    const table::Time time = columns_.time    ? (*columns_.time)(row)
                             : columns_.order ? 0
                                              : static_cast<table::Time>(last_line);
    const double order = columns_.order ? row.number(*columns_.order) : 0;
    const bool mine = ranks_ == 1 || hash_of(owner.text) % ranks_ == rank_;
    const auto add = [&](std::string_view item) {
      item_ids.emplace_back(item);  // Of every row, so that all ranks number the items alike.
      if (!mine) return;
      clicks.push_back({time, static_cast<Index>(owner_ids.size()), static_cast<Index>(item_ids.size() - 1)});
      owner_ids.push_back(owner);
      if (columns_.order) orders.push_back(order);
    };
    if (!columns_.item_is_list) return add(row.id(columns_.item));
    row.list(columns_.item, list_);
    std::for_each(list_.begin(), list_.end(), add);
    without_item_ += list_.empty() ? 1 : 0;
  }

  void clear_batch() {
    item_ids.clear();
    owner_ids.clear();
    clicks.clear();
    orders.clear();
    line_names_.clear();
  }

  void add_counts_to(Reading& reading) const {
    reading.rows_without_item += without_item_;
    for (Index type = 0; type < types_.size(); ++type) {
      reading.types[std::string(types_[type])] += tallies_[type].rows;
      if (!tallies_[type].allowed) reading.rows_of_other_types += tallies_[type].rows;
    }
  }

  // The current batch. Until they are numbered, a click's owner and item are places in the lists of ids.
  std::vector<Numbering::Id> item_ids, owner_ids;
  std::vector<Click> clicks;
  std::vector<double> orders;
  std::vector<Index> numbers;

  std::size_t last_line = 0;

 private:
  struct Tally {
    bool allowed;
    std::size_t rows = 0;
  };

  // Returns whether the type is to be used.
  bool count_type(std::string_view name) {
    const Index type = types_.add(name);
    if (type == tallies_.size()) tallies_.push_back({choice_.allows(name)});
    ++tallies_[type].rows;
    return tallies_[type].allowed;
  }

  std::string_view owner_of(const Row& row) {
    if (!columns_.owner) return line_names_.emplace_back(std::to_string(earlier_lines_ + row.line()));
    // As an id, NULL would join strangers' clicks into one session.
    const std::string_view id = row.id(*columns_.owner);
    if (table::means_missing(id)) row.reject(*columns_.owner, "stands for a missing id");
    return id;
  }

  const EventColumns& columns_;
  const TypeChoice& choice_;
  std::size_t ranks_, rank_, earlier_lines_;
  std::vector<std::string_view> list_;
  std::deque<std::string> line_names_;
  Vocabulary types_;
  std::vector<Tally> tallies_;
  std::size_t without_item_ = 0;
};

class EventReader : public Reader {
 public:
  explicit EventReader(const LogOptions& options) : options_(options), choice_(options.types) {
    if (!(options.gap_minutes > 0 && options.gap_minutes <= 1e8)) {
      throw InputError("the gap between sessions must be above 0 and at most 100,000,000 minutes");
    }
  }

  void read(table::TextStream text) override { read_table({std::move(text), wanted_columns(options_)}); }
  void read_arrow(const table::Source& source) override { read_table({source, wanted_columns(options_)}); }

  Texts finish(Log& log) override {
    choice_.check_all_among(reading_.types);
    Texts items = std::move(items_).release();
    const Texts owners = std::move(owners_).release();
    if (reading_.has("user")) {
      reading_.users = owners.size();
      reading_.gap_minutes = options_.gap_minutes;
    }
    if (ordering_) std::move(*ordering_).finish(owners, log);
    log.reading = std::move(reading_);
    return items;
  }

 private:
  void read_table(table::Table table) {
    table.set_tolerance(tolerance_of(options_));
    const EventColumns columns(table, options_);
    Ordering& ordering = adopt(columns, table.name());

    std::vector<Portion> portions(thread_count(), Portion(columns, choice_, *options_.ranks, last_line_));
    const auto number = [&](Numbering& numbering, auto ids, auto field) {
      return [&, into = &numbering, ids, field](std::size_t worker) {
        Portion& portion = portions[worker];
        into->add(portion.*ids, portion.numbers);
        for (Click& click : portion.clicks) click.*field = portion.numbers[click.*field];
      };
    };
    const auto store = [&](std::size_t worker) {
      ordering.add(portions[worker].clicks, portions[worker].orders);
      portions[worker].clear_batch();
    };
    table.scan([&](std::size_t worker, const Row& row) { portions[worker].read(row); },
               {number(owners_, &Portion::owner_ids, &Click::owner),
                number(items_, &Portion::item_ids, &Click::item), store});

    reading_.bad_rows += table.bad_rows();
    for (const Portion& portion : portions) {
      portion.add_counts_to(reading_);
      last_line_ = std::max(last_line_, portion.last_line);
    }
  }

  // Files may name their columns differently, but must order their clicks alike.
  Ordering& adopt(const EventColumns& columns, const std::string& file) {
    const Reading own{.columns = {columns.names()}, .bad_rows = {}, .types = {}};
    for (const char* meaning : {"session", "user", "time", "order"}) {
      if (!ordering_ || own.has(meaning) == reading_.has(meaning)) continue;
      throw InputError("{} has {} {} column, unlike the files before it; give all of them the same columns",
                       file, own.has(meaning) ? "one" : "no", meaning);
    }
    auto& seen = reading_.columns;
    if (std::find(seen.begin(), seen.end(), own.columns[0]) == seen.end()) seen.push_back(own.columns[0]);
    if (ordering_) return *ordering_;
    const table::Time gap = std::llround(options_.gap_minutes * table::kMinute);
    return ordering_.emplace(Ordering::Rules{.by_time = columns.time.has_value(),
                                             .by_order = columns.order.has_value(),
                                             .gap = columns.owner_is_user ? std::optional(gap) : std::nullopt,
                                             .keep_times = options_.keep_times && columns.time,
                                             .keep_ends = options_.ranks->count() > 1});
  }

  const LogOptions& options_;
  TypeChoice choice_;
  Numbering items_, owners_;
  std::optional<Ordering> ordering_;
  Reading reading_;
  std::size_t last_line_ = 0;
};

}  // namespace

std::unique_ptr<Reader> event_reader(const LogOptions& options) {
  return std::make_unique<EventReader>(options);
}

}  // namespace onward::clicks
