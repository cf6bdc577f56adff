#include "onward/clicks/split.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "onward/base/buffered_file.h"
#include "onward/base/error.h"
#include "onward/base/split_folder.h"
#include "onward/table/csv_writer.h"
#include "onward/table/text.h"

namespace onward::clicks {
namespace {

// Consecutive sessions.
struct Range {
  std::size_t begin, end;
};

table::Time end_time(const Log& log, std::size_t session) {
  return log.sessions.times[log.sessions.offsets[session + 1] - 1];
}

std::size_t first_test_session(const Log& log, const SplitOptions& options) {
  std::size_t first = log.sessions.size();
  if (options.test_from.empty() && !options.test_days) {
    return first - std::clamp<std::size_t>(std::llround(options.test_fraction * first), 1, first);
  }
  if (log.sessions.times.empty())
    throw InputError("the log has no times; name them with --time, or use --test-fraction");
  const auto from = table::parse_time(options.test_from);
  if (!options.test_from.empty() && !from) {
    throw InputError("--test-from {} is not a time; write it like 2024-03-01 or 2024-03-01T09:30+01:00",
                     table::excerpt(options.test_from));
  }
  // With dates alone, the last day is the last date: a session exactly `test_days` old is for training.
  const long double last = end_time(log, first - 1);
  const auto is_test = [&](table::Time end) {
    return from ? end >= *from : last - end < *options.test_days * table::kDay;
  };
  while (first > 0 && is_test(end_time(log, first - 1))) --first;
  // A few clicks with a wrong date would be the whole test set.
  if (!from && first > 0 && 100 * (log.sessions.size() - first) < first &&
      table::to_seconds(end_time(log, first)) - table::to_seconds(end_time(log, first - 1)) >
          86'400 * std::max(30.0, *options.test_days)) {
    throw InputError(
        "the last days hold only {} session(s), long after the others end at {}; mend their times, or use "
        "--test-from",
        log.sessions.size() - first, table::format_time(end_time(log, first - 1)));
  }
  return first;
}

// The clicks of a log that are still in.
class Selection {
 public:
  explicit Selection(const Log& log) : log_(log), kept_(log.sessions.values.size(), true) {}

  // Calls `body(position)` for each such click of these sessions.
  template <class Body>
  void for_each_click(Range range, const Body& body) const {
    for (std::size_t at = log_.sessions.offsets[range.begin]; at < log_.sessions.offsets[range.end]; ++at) {
      if (kept_[at]) body(at);
    }
  }

  std::size_t clicks(Range range) const {
    std::size_t count = 0;
    for_each_click(range, [&](std::size_t) { ++count; });
    return count;
  }

  // Each click but a session's first is one to predict.
  std::size_t examples(Range range) const {
    std::size_t count = 0;
    for (std::size_t i = range.begin; i < range.end; ++i)
      count += std::max<std::size_t>(clicks({i, i + 1}), 1) - 1;
    return count;
  }

  std::vector<std::size_t> item_counts(Range range) const {
    std::vector<std::size_t> counts(log_.items.size());
    for_each_click(range, [&](std::size_t at) { ++counts[log_.sessions.values[at]]; });
    return counts;
  }

  void drop_short_sessions(std::size_t min_length) {
    for (std::size_t i = 0; i < log_.sessions.size(); ++i) {
      if (clicks({i, i + 1}) < min_length)
        for_each_click({i, i + 1}, [&](std::size_t at) { drop(at, "in_short_sessions"); });
    }
  }

  // Drops the clicks in `range` on items with fewer than `min_count` clicks in `counted`.
  void drop_rare_items(Range range, Range counted, std::size_t min_count, const char* reason) {
    const std::vector<std::size_t> counts = item_counts(counted);
    for_each_click(range, [&](std::size_t at) {
      if (counts[log_.sessions.values[at]] < min_count) drop(at, reason);
    });
  }

  void keep_newest(Range range, double fraction) {
    double wanted = fraction * examples(range);
    for (; range.end > range.begin && wanted > 0; --range.end) wanted -= examples({range.end - 1, range.end});
    for_each_click(range, [&](std::size_t at) { drop(at, "in_older_sessions"); });
  }

  Json dropped() const { return dropped_; }

 private:
  void drop(std::size_t at, std::string_view reason) {
    kept_[at] = false;
    ++dropped_[reason];
  }

  const Log& log_;
  std::vector<bool> kept_;
  std::map<std::string_view, std::size_t> dropped_;
};

// Whether a reader would take some real events for copies, since the columns that told them apart are gone.
bool needs_steps(const Events& events) {
  if (std::ranges::all_of(events.times, [](table::Time time) { return time % table::kMinute == 0; }))
    return false;
  std::vector<std::tuple<table::Time, Index, Index>> rows;
  for (std::size_t i = 0; i < events.size(); ++i) {
    const auto times = std::span(events.times).subspan(events.offsets[i], events[i].size());
    if (std::ranges::adjacent_find(times) == times.end()) continue;
    rows.clear();
    for (std::size_t at = events.offsets[i]; at < events.offsets[i + 1]; ++at)
      rows.emplace_back(events.times[at], events.values[at], events.types.empty() ? 0 : events.types[at]);
    std::ranges::sort(rows);
    if (std::ranges::adjacent_find(rows) != rows.end()) return true;
  }
  return false;
}

Json write_set(const Log& log, const Selection& selection, Range range, bool with_steps, BufferedFile& file) {
  const Events& events = log.sessions;
  std::string& text = file.text;
  text = fmt::format("session_id,item_id{}{}{}{}\n", events.times.empty() ? "" : ",time",
                     events.types.empty() ? "" : ",event_type", events.users.empty() ? "" : ",user_id",
                     with_steps ? ",step" : "");
  std::size_t sessions = 0;
  for (std::size_t i = range.begin; i < range.end; ++i) {
    sessions += selection.clicks({i, i + 1}) > 0 ? 1 : 0;
    selection.for_each_click({i, i + 1}, [&](std::size_t at) {
      table::append_field(text, text_at(log.names, i));
      table::append_field(text += ',', log.items[events.values[at]]);
      if (!events.times.empty()) (text += ',') += table::format_time(events.times[at]);
      if (!events.types.empty()) table::append_field(text += ',', text_at(log.types, events.types[at]));
      if (!events.users.empty()) table::append_field(text += ',', text_at(log.users, events.users[at]));
      if (with_steps) (text += ',') += std::to_string(at - events.offsets[i] + 1);
      file.end_line();
    });
  }
  const std::vector<std::size_t> counts = selection.item_counts(range);
  return {{"sessions", sessions},
          {"clicks", selection.clicks(range)},
          {"examples", selection.examples(range)},
          {"items", counts.size() - std::count(counts.begin(), counts.end(), 0)}};
}

void refuse_empty(const Log& log, const Selection& selection, Range range, const char* set) {
  if (selection.clicks(range) > 0) return;
  if (range.begin < range.end) {
    throw InputError(
        "the filters leave no session in the {} set; ease --min-count, --min-length or --known-items", set);
  }
  const std::size_t last = log.sessions.size() - 1;
  const std::string span = log.sessions.times.empty()
                               ? ""
                               : fmt::format(" that end from {} to {}", table::format_time(end_time(log, 0)),
                                             table::format_time(end_time(log, last)));
  throw InputError(
      "the {} set would be empty, as the log has {} session(s){}; change --test-days, --test-from or "
      "--test-fraction",
      set, last + 1, span);
}

}  // namespace

Json split_log(const Log& log, const SplitOptions& options, const std::string& folder) {
  const Range all{0, log.sessions.size()}, train{0, first_test_session(log, options)},
      test{train.end, all.end};
  Selection selection(log);
  selection.drop_short_sessions(options.min_length);
  selection.drop_rare_items(all, all, options.min_count, "on_rare_items");
  selection.drop_short_sessions(options.min_length);
  if (options.known_items) {
    selection.drop_rare_items(test, train, 1, "on_items_not_in_train");
    selection.drop_short_sessions(options.min_length);
  }
  if (options.train_fraction < 1) selection.keep_newest(train, options.train_fraction);
  refuse_empty(log, selection, train, "training");
  refuse_empty(log, selection, test, "test");

  const SplitFolder paths(folder);
  const bool with_steps = needs_steps(log.sessions);
  BufferedFile train_file(paths.train), test_file(paths.test);
  Json summary{{"train", write_set(log, selection, train, with_steps, train_file)},
               {"test", write_set(log, selection, test, with_steps, test_file)}};
  commit_together(test_file, train_file);
  summary["train"]["file"] = paths.train;
  summary["test"]["file"] = paths.test;
  if (!log.sessions.times.empty()) summary["test"]["from"] = table::format_time(end_time(log, test.begin));
  summary["clicks_left_out"] = selection.dropped();
  return summary;
}

}  // namespace onward::clicks
