#include "onward/clicks/audit.h"

#include <algorithm>
#include <utility>

#include "onward/base/error.h"

namespace onward::clicks {
namespace {

using table::excerpt;

struct Totals {
  std::size_t clicks = 0, sessions = 0, owners = 0, ties = 0, fine_clocks = 0;
};

// A robot is a burst of clicks, and a placeholder is there from the start of the log to its end.
void refuse_placeholder(const Grouping& grouping, const GroupingRules& rules, const Texts& owners,
                        const LogOptions& options, const Totals& totals, table::Period whole) {
  const auto length = [](table::Period period) {
    return table::to_seconds(period.last) - table::to_seconds(period.first);
  };
  for (const auto& [owner, clicks, period] : grouping.large_owners) {
    const std::string_view id = text_at(owners, owner);
    const bool lasts = 2 * length(period) > length(whole) &&
                       (!rules.by_time || length(period) > table::to_seconds(table::kHour));
    if (!table::holds_too_many(id, clicks, totals.clicks, totals.owners) ||
        !(lasts || table::is_sentinel(id)) || Placeholders(options).is_declared_real(id))
      continue;
    throw InputError(
        "the {0} {1} holds {2} of the {3} clicks, so it may stand for everybody who has no id; skip those "
        "rows with --missing {4}, or keep them as one {0} with --real {4}",
        rules.owners_are_users ? "user" : "session", excerpt(id), clicks, totals.clicks, id);
  }
}

// Some logs call a visitor's whole history a session, but then those visitors come back in no set order.
void refuse_restarts(const Grouping& grouping, const GroupingRules& rules, const Texts& owners,
                     const LogOptions& options, const Totals& totals) {
  const Ranks& ranks = *options.ranks;
  const std::size_t ids = ranks.total(grouping.returns.ids), clicks = ranks.total(grouping.returns.clicks),
                    in_turn = ranks.total(grouping.returns.in_turn);
  const bool take_turns = ids >= 10 && 10 * in_turn >= 9 * ids;
  if (!options.session.empty() || totals.clicks < table::kManyRows || 2 * clicks <= totals.clicks ||
      !std::ranges::all_of(owners.values, table::is_digit) || !(rules.has_other_columns || take_turns))
    return;
  throw InputError(
      "most clicks are in {} sessions whose numbers come back after hours, as when they restart for each "
      "user, day or file; name the column of users with --user, make the ids unique, or take them as they "
      "are by naming their column with --session",
      ids);
}

void mark_copies(Grouping& grouping, bool coarse, const LogOptions& options) {
  Copies& copies = grouping.copies;
  if (options.copies == "keep" || !copies.has_suspects()) return;
  const auto alike = options.copies == "drop" ? &Copies::RowHash::event : &Copies::RowHash::whole;
  if (!coarse) return copies.mark_every_repeat(alike);
  if (options.copies == "drop") return copies.mark_multiplied_sessions(alike);
  std::vector<Index> starts(grouping.sessions.size());
  std::ranges::transform(grouping.sessions, starts.begin(), &Grouping::Session::start);
  copies.mark_runs(starts);
}

// As when two exports differ in a row number, or a join has given each click a row for each category.
void refuse_doubtful_copies(const Grouping& grouping, bool coarse, const Texts& owners,
                            const LogOptions& options) {
  if (!options.copies.empty()) return;
  const std::vector<Index> starts = grouping.copies.doubtful_starts();
  const std::size_t doubtful = options.ranks->total(starts.size());
  const auto could_show_it = [](const Grouping::Session& session) { return session.size >= 3; };
  const std::size_t others = options.ranks->total(std::ranges::count_if(grouping.sessions, could_show_it));
  if (starts.empty() || doubtful < std::clamp<std::size_t>(others, 2, 10) ||
      doubtful < (coarse ? 0.2 : 0.02) * others)
    return;
  const Index owner = std::ranges::find(grouping.sessions, starts[0], &Grouping::Session::start)->owner;
  throw InputError(
      "in {} sessions, such as {}, every click stands more than once with the same time, as when rows are "
      "exported twice; count them once with --copies drop, or as real repeats with --copies keep",
      doubtful, excerpt(text_at(owners, owner)));
}

void check_far_off(const Reading& reading, std::size_t clicks, const LogOptions& options) {
  if (reading.far_off <= options.max_bad_rows.value_or(std::max<std::size_t>(5, clicks / 100))) return;
  throw InputError(
      "{} clicks have a time far from the others, which run from {} to {}, as when 0 stands for a missing "
      "time; mend them, or skip them with --max-bad-rows {}",
      reading.far_off, table::format_time(reading.first_time), table::format_time(reading.last_time),
      reading.far_off);
}

table::Period period_of_all_ranks(table::Period own, const Ranks& ranks) {
  constexpr std::size_t kSign = std::size_t{1} << 63;  // Flipping it orders times as unsigned numbers.
  std::size_t ends[] = {own.first ^ kSign, ~(own.last ^ kSign)};
  ranks.least(ends);
  return {static_cast<table::Time>(ends[0] ^ kSign), static_cast<table::Time>(~ends[1] ^ kSign)};
}

}  // namespace

void MissingItems::add(const Run& run) {
  if (run.type >= types_.size()) types_.resize(run.type + 1);
  Tally& tally = types_[run.type];
  (run.has_item ? tally.with : tally.without) += run.rows;
  tally.ever_has_items |= run.has_item;
  if (run.has_item) current_ = {};
  if (run.has_item || (!tally.ever_has_items && run.type != 0)) return;
  current_ = {current_.rows + run.rows, current_.rows == 0 ? run.line : current_.line};
  if (current_.rows > longest_.rows) longest_ = current_;
}

void MissingItems::end_file(const std::string& file, const std::string& column, const LogOptions& options) {
  std::size_t kept = 0, lost = 0;
  for (Tally& tally : types_) {
    kept += std::exchange(tally.with, 0);
    const std::size_t without = std::exchange(tally.without, 0);
    lost += tally.ever_has_items ? without : 0;
  }
  const Stretch stretch = std::exchange(longest_, {});
  current_ = {};
  constexpr std::size_t kLongStretch = 50;
  const bool is_long = stretch.rows >= std::max(kLongStretch, (kept + lost) / 50);
  const bool are_most = lost > std::max<std::size_t>(4 * kept, 5);
  if (lost <= options.max_bad_rows.value_or(0) || !(is_long || are_most)) return;
  throw InputError(
      "{}: {} is empty or a placeholder in {} of {} rows{}, and no event type explains that; mend the "
      "export, or skip them with --max-bad-rows {}",
      file, column, lost, kept + lost,
      is_long ? fmt::format(" ({} in a row from line {} on)", stretch.rows, stretch.line) : "", lost);
}

bool settle_direction(const table::TimeDirection& direction, const std::string& file,
                      const LogOptions& options) {
  if (!options.row_order.empty()) return options.row_order == "newest-first";
  const table::TimeDirection::Result result = direction.result(*options.ranks);
  if (result != table::TimeDirection::kUnclear) return result == table::TimeDirection::kNewestFirst;
  throw InputError(
      "{} has its newest sessions first, and its times are too coarse to show whether the clicks of each run "
      "backwards too; say which comes first within a session with --row-order newest-first or oldest-first",
      file);
}

void audit_sessions(Grouping& grouping, const GroupingRules& rules, const Texts& owners,
                    const LogOptions& options, Reading& reading) {
  const Ranks& ranks = *options.ranks;
  const Totals totals{ranks.total(grouping.events.values.size()), ranks.total(grouping.sessions.size()),
                      ranks.total(owners.size()), ranks.total(grouping.ties),
                      ranks.total(grouping.whole_minutes ? 0 : 1)};
  const table::Period period = period_of_all_ranks(grouping.period, ranks);
  reading.first_time = period.first;
  reading.last_time = period.last;
  reading.far_off = ranks.total(grouping.far_off);
  reading.shared_ids = ranks.total(grouping.shared_ids);
  reading.rows_without_owner += ranks.total(grouping.guests_of_shared_ids);
  check_far_off(reading, totals.clicks, options);
  refuse_placeholder(grouping, rules, owners, options, totals, period);
  refuse_restarts(grouping, rules, owners, options, totals);

  const bool has_fine_clock = rules.by_order || (rules.by_time && totals.fine_clocks > 0);
  const bool coarse = !has_fine_clock || 10 * totals.ties > totals.clicks - totals.sessions;
  mark_copies(grouping, coarse, options);
  reading.clock_stands =
      rules.by_time && !rules.by_order && totals.ties > 0 && ranks.total(grouping.clock_moves ? 1 : 0) == 0;
  reading.copies = ranks.total(grouping.copies.count());
  refuse_doubtful_copies(grouping, coarse, owners, options);
}

void refuse_rounded(const Texts& ids, std::string_view meaning, const LogOptions& options) {
  for (std::size_t i = 0; i < ids.size(); ++i) {
    const std::string_view id = text_at(ids, i);
    if (!table::is_rounded(id)) continue;
    if (Placeholders(options).is_declared_real(id)) return;
    throw InputError(
        "the {} id {} is a long number that has lost its last digits, as happens in a spreadsheet; export "
        "the ids as text, or take such ids as they are with --real {}",
        meaning, excerpt(id), id);
  }
}

void refuse_float_twins(const Vocabulary& items, const LogOptions& options) {
  std::vector<std::string_view> twins;
  for (Index item = 0; item < items.size(); ++item) {
    const std::string_view id = items[item];
    if (id.ends_with(".0") && items.find(id.substr(0, id.size() - 2))) twins.push_back(id);
  }
  if (twins.size() < std::max<std::size_t>(5, items.size() / 100) ||
      Placeholders(options).is_declared_real(twins[0]))
    return;
  throw InputError(
      "{} items are written in two ways, such as {} and {}, as when a data frame turns ids into floats; "
      "write them alike, or keep them apart with --real {}",
      twins.size(), twins[0].substr(0, twins[0].size() - 2), twins[0], twins[0]);
}

}  // namespace onward::clicks
