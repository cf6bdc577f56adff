#include "onward/clicks/log.h"

#include <algorithm>

#include "onward/base/error.h"
#include "onward/clicks/audit.h"
#include "onward/clicks/readers.h"
#include "onward/clicks/sharing.h"
#include "onward/table/text.h"

namespace onward::clicks {
namespace {

void drop_empty_sessions(Log& log) {
  Texts names;
  std::vector<table::Time> ends;
  for (std::size_t session = 0; session < log.sessions.size(); ++session) {
    if (log.sessions[session].empty()) continue;
    names.add_row(log.names[session]);
    if (!log.ends.empty()) ends.push_back(log.ends[session]);
  }
  log.names = std::move(names);
  log.ends = std::move(ends);
  std::vector<std::size_t>& offsets = log.sessions.offsets;
  offsets.erase(std::unique(offsets.begin(), offsets.end()), offsets.end());
}

void drop_rare_items(Log& log, const Texts& ids, const LogOptions& options) {
  const std::size_t min_count = options.min_count;
  std::vector<std::size_t> counts = count_clicks(log, ids.size());
  for (std::size_t item = 0; options.earlier_clicks && item < ids.size(); ++item)
    counts[item] += options.earlier_clicks(text_at(ids, item));
  const std::size_t clicks = log.sessions.values.size(), sessions = log.sessions.size();
  log.sessions =
      log.sessions.select([&](std::size_t at) { return counts[log.sessions.values[at]] >= min_count; });
  drop_empty_sessions(log);
  if (log.share.ranks->total(log.sessions.size()) == 0)
    throw InputError("no item has {} clicks; lower --min-count", min_count);
  Reading& reading = log.reading;
  reading.min_count = min_count;
  reading.rare_items = std::ranges::count_if(counts, [&](auto count) { return count < min_count; });
  reading.rare_clicks = clicks - log.sessions.values.size();
  reading.emptied_sessions = sessions - log.sessions.size();
}

void check_choice(const std::string& option, const std::string& value, const char* first,
                  const char* second) {
  if (!value.empty() && value != first && value != second)
    throw InputError("{} {} is neither {} nor {}", option, table::excerpt(value), first, second);
}

Vocabulary number_by_first_appearance(std::initializer_list<std::span<Index>> lists, const Texts& ids) {
  constexpr Index kUnseen = ~Index{0};
  std::vector<Index> numbers(ids.size(), kUnseen);
  Texts ordered;
  for (const std::span<Index> items : lists) {
    for (Index& item : items) {
      if (numbers[item] == kUnseen) {
        numbers[item] = ordered.size();
        ordered.add_row(ids[item]);
      }
      item = numbers[item];
    }
  }
  return Vocabulary(std::move(ordered));
}

}  // namespace

bool Reading::has(std::string_view meaning) const {
  const auto means_it = [&](const auto& column) { return column.first == meaning; };
  return !columns.empty() && std::any_of(columns[0].begin(), columns[0].end(), means_it);
}

std::string Log::name(std::size_t session) const { return std::string(text_at(names, session)); }

std::vector<std::size_t> count_clicks(const Log& log, std::size_t item_count) {
  std::vector<std::size_t> counts(item_count);
  for (const Index item : log.sessions.values) ++counts[item];
  log.share.ranks->sum(counts);
  return counts;
}

Log read_log(const table::Sources& sources, const LogOptions& options) {
  sources.refuse_repeats();
  check_choice("--format", options.format, "lines", "events");
  check_choice("--copies", options.copies, "keep", "drop");
  check_choice("--row-order", options.row_order, "oldest-first", "newest-first");
  std::unique_ptr<Reader> reader;
  bool as_lines = false;
  for (const table::Source& source : sources) {
    if (source.path() == "-" && options.ranks->count() > 1)
      throw InputError("standard input reaches only one rank; give the log as a file that all can read");
    std::optional<table::TextStream> text;
    if (!source.is_arrow()) text.emplace(source.path());
    if (text && table::trim(text->head()).empty()) throw InputError("{} is empty", source.name());
    const bool lines = text ? holds_lines(*text, options) : options.format == "lines";
    if (reader != nullptr && lines != as_lines) {
      throw InputError("{} holds {}, unlike the files before it; give all of them in one form", source.name(),
                       lines ? "a session a line" : "an event a row");
    }
    as_lines = lines;
    if (reader == nullptr) reader = lines ? line_reader(options) : event_reader(options);
    text ? reader->read(std::move(*text)) : reader->read_arrow(source);
  }
  if (reader == nullptr) throw InputError("no log was given");

  Log log;
  log.share.ranks = options.ranks;
  const Texts ids = reader->finish(log);
  reader.reset();
  refuse_rounded(ids, "item", options);
  if (!log.share.is_whole()) check_same_files(log, ids);
  if (options.ranks->total(log.sessions.size()) == 0) {
    throw InputError(
        "{}{} has no clicks: {}", sources[0].name(), sources.size() > 1 ? " with the other files" : "",
        log.reading.rows_without_item > 0 ? "no row has an item; see --item" : "there are no rows to use");
  }
  if (options.min_count > 1) drop_rare_items(log, ids, options);
  std::vector<Index> items_of_all_ranks;
  if (!log.share.is_whole()) {
    place_sessions(log);
    items_of_all_ranks = items_by_first_click(log, ids.size());
  }
  log.items = number_by_first_appearance({items_of_all_ranks, log.sessions.values}, ids);
  refuse_float_twins(log.items, options);
  return log;
}

}  // namespace onward::clicks
