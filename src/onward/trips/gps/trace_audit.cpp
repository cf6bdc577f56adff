#include "onward/trips/gps/trace_audit.h"

#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <unordered_map>
#include <unordered_set>

#include "onward/table/text.h"
#include "onward/trips/gps/cut_log.h"
#include "onward/trips/gps/trace_faults.h"
#include "onward/trips/plausible_times.h"

namespace onward {
namespace {

using Kind = FixGroup::Kind;

constexpr double kDefaultCutMinutes = 10;

void sort_by_time(std::span<Fix> fixes) {
  if (std::ranges::all_of(fixes, &Fix::is_timed) && !std::ranges::is_sorted(fixes, {}, &Fix::time))
    std::ranges::stable_sort(fixes, {}, &Fix::time);
}

void forget_far_off(std::span<Fix> fixes, const PlausibleTimes& plausible) {
  for (Fix& fix : fixes) {
    if (!plausible.holds(fix.time)) fix.time = kNoTime;
  }
}

// What two exports of a fix have in common, however they round its place.
std::uint64_t moment_of(const Fix& fix, const FixGroup& group) {
  return hash_of(std::span(&fix.time, 1), group.hash());
}

// Where exports overlap, the first fix of a trip in one is among the fixes of that trip in the other.
void join_overlaps(RawFixes& raw) {
  const std::vector<Fix>& fixes = raw.fixes;
  std::vector<Index>& owners = raw.owners;
  const auto may_overlap = [&](std::size_t i) {
    return raw.groups[owners[i]].kind == Kind::kRows && fixes[i].is_timed();
  };
  const auto moment = [&](std::size_t i) { return moment_of(fixes[i], raw.groups[owners[i]]); };
  std::vector<std::size_t> firsts(raw.groups.size(), SIZE_MAX);
  for (std::size_t i = 0; i < fixes.size(); ++i) {
    std::size_t& first = firsts[owners[i]];
    if (may_overlap(i) && (first == SIZE_MAX || fixes[i].time < fixes[first].time)) first = i;
  }
  std::unordered_multimap<std::uint64_t, std::size_t> first_at;
  for (const std::size_t first : firsts) {
    if (first != SIZE_MAX) first_at.emplace(moment(first), first);
  }
  std::vector<Index> joined(raw.groups.size());
  std::iota(joined.begin(), joined.end(), 0);
  const auto root = [&](Index group) {
    while (joined[group] != group) group = joined[group] = joined[joined[group]];
    return group;
  };
  for (std::size_t i = 0; i < fixes.size(); ++i) {
    if (!may_overlap(i)) continue;
    for (auto [other, end] = first_at.equal_range(moment(i)); other != end; ++other) {
      if (!same_but_for_rounding(fixes[i].place, fixes[other->second].place)) continue;
      const Index a = root(owners[i]), b = root(owners[other->second]);
      joined[std::max(a, b)] = std::min(a, b);
    }
  }
  for (Index& owner : owners) owner = root(owner);
  for (Index group = 0; group < raw.groups.size(); ++group)
    raw.groups[group].is_copy = joined[group] != group;
}

// Finds whole traces that were exported twice.
class SeenTraces {
 public:
  bool is_copy(std::span<const Fix> trace, const FixGroup& group) {
    std::uint64_t hash = group.hash();
    for (const Fix& fix : trace) hash = hash_of(std::array{fix.place.lon, fix.place.lat, fix.time}, hash);
    if (!exact_.insert(hash).second) return true;
    const auto [alike, is_first] = by_start_.try_emplace(moment_of(trace[0], group) + trace.size(), trace);
    return !is_first &&
           std::ranges::equal(trace, alike->second, same_but_for_rounding, &Fix::place, &Fix::place);
  }

 private:
  std::unordered_set<std::uint64_t> exact_;
  std::unordered_map<std::uint64_t, std::span<const Fix>> by_start_;
};

// Each group's fixes by time, without copies and without those that have no place in that order.
std::vector<std::span<Fix>> put_in_order(Jagged<Fix>& grouped, const PlausibleTimes& plausible,
                                         const TripOptions& options, RawFixes& raw) {
  const auto is_dated = [&](const Fix& fix) { return plausible.holds(fix.time); };
  std::vector<std::span<Fix>> traces(raw.groups.size());
  SeenTraces seen;
  table::BadRows undated{grouped.values.size(), 0, {}};
  for (std::size_t i = 0; i < raw.groups.size(); ++i) {
    FixGroup& group = raw.groups[i];
    std::span<Fix> fixes = grouped[i];
    raw.counts.far_off_times +=
        std::ranges::count_if(fixes, [&](const Fix& fix) { return fix.is_timed() && !is_dated(fix); });
    // A clock that was wrong throughout still orders its own fixes.
    const bool partly_dated = std::ranges::any_of(fixes, is_dated) && !std::ranges::all_of(fixes, is_dated);
    if (partly_dated && group.kind != Kind::kTrack) {
      const std::size_t lost = fixes.end() - std::stable_partition(fixes.begin(), fixes.end(), is_dated);
      if (undated.count == 0)
        undated.examples = {
            fmt::format("a fix of {} has no time, or one far from all others", table::excerpt(group.id))};
      undated.count += lost;
      fixes = fixes.first(fixes.size() - lost);
    }
    if (partly_dated && group.kind == Kind::kTrack) {
      forget_far_off(fixes, plausible);
    } else {
      sort_by_time(fixes);
    }
    traces[i] = without_copies(fixes);
    // With neither an id nor a time, two trips may well be alike.
    if (!fixes.empty() && (group.named || fixes[0].is_timed()) && seen.is_copy(traces[i], group)) {
      group.is_copy = true;
      traces[i] = {};
    }
    raw.counts.copies += fixes.size() - traces[i].size();
  }
  table::Tolerance{options.max_bad_rows, "--max-bad-rows"}.check(undated, true);
  raw.counts.no_time = undated.count;
  return traces;
}

// Trackers give the fixes between trips an id such as 0, and spreadsheets give many trips the same id.
void refuse_false_ids(std::span<const FixGroup> groups, std::span<const std::span<Fix>> traces) {
  std::map<std::string_view, std::vector<std::span<Fix>>> by_id;
  std::size_t all = 0;
  for (std::size_t i = 0; i < traces.size(); ++i) {
    if (groups[i].kind != Kind::kRows) continue;
    by_id[groups[i].id].push_back(traces[i]);
    all += traces[i].size();
  }
  for (const auto& [id, its_traces] : by_id) {
    if (table::is_rounded(id)) {
      throw InputError(
          "the trip id {} is a long number that has lost its last digits, as happens in a spreadsheet; "
          "export the ids as text, or cut the fixes into trips with --cut-minutes {}",
          table::excerpt(id), kDefaultCutMinutes);
    }
    std::size_t fixes = 0, drives = 0;
    for (const auto trace : its_traces) fixes += trace.size();
    if (!table::holds_too_many(id, fixes, all, by_id.size())) continue;
    for (const auto trace : its_traces) drives += cut_log(trace, 60 * kDefaultCutMinutes).size();
    if (drives <= 2 * its_traces.size()) continue;
    throw InputError(
        "trip {} has {} of {} fixes, from {} separate drives, so its id seems to stand for no trip; remove "
        "those rows, or cut them into trips with --cut-minutes {}",
        table::excerpt(id), fixes, all, drives, kDefaultCutMinutes);
  }
}

// Trip by trip, since vehicles that share a log may be on the road together for only a part of it.
void refuse_mixed_fixes(const Traces& traces, const TripOptions& options) {
  const std::size_t all = traces.fixes.values.size();
  std::size_t mixed = 0, ties = 0;
  std::string_view example;
  for (std::size_t i = 0; i < traces.size(); ++i) {
    const std::string_view vehicle = traces.vehicle(i);
    const std::span<const Fix> trace = traces.fixes[i];
    const bool vouched_for = !options.vehicle.empty() && !vehicle.empty() && !table::is_sentinel(vehicle);
    if (vouched_for || !mixes_vehicles(trace)) continue;
    mixed += trace.size();
    for (std::size_t fix = 1; fix < trace.size(); ++fix)
      ties += trace[fix].time == trace[fix - 1].time ? 1 : 0;
    example = traces.id(i);
  }
  if (10 * mixed <= all) return;
  throw InputError(
      "{} of {} fixes are in traces, such as {}, that leap to and fro faster than a car can{} several "
      "vehicles share an id; name the column that tells vehicles apart with --vehicle",
      mixed, all, table::excerpt(example),
      2 * ties > mixed ? ". Either the fixes of the same time are shuffled; sort the rows as they were "
                         "recorded, or name a finer clock with --time. Or"
                       : ". It seems that");
}

// Adds a trace for each drive of a group.
void add_drives(const FixGroup& group, std::span<const Fix> fixes, bool is_log, Traces& traces,
                TraceCounts& counts) {
  const auto drives = (is_log ? cut_log : part_drives)(fixes, 60 * counts.cut_minutes);
  std::size_t left_out = fixes.size();
  for (std::size_t i = 0; i < drives.size(); ++i) {
    traces.add(drives.size() == 1 ? group.id : fmt::format("{}-{}", group.id, i + 1), drives[i],
               group.vehicle);
    traces.sources.back() -= i;
    left_out -= drives[i].size();
  }
  (is_log ? counts.parked : counts.lone) += left_out;
  if (is_log) {
    ++counts.logs;
    counts.trips_from_logs += drives.size();
  } else if (drives.size() > 1) {
    ++counts.parted_ids;
    counts.parted_drives += drives.size();
  }
}

}  // namespace

TraceInput audit_traces(RawFixes raw, const TripOptions& options) {
  if (raw.files.size() > 1) join_overlaps(raw);
  const PlausibleTimes plausible(raw.fixes, &Fix::time);
  Jagged<Fix> grouped;
  group_into(grouped, raw.groups.size(), [&](const auto& put) {
    for (std::size_t i = 0; i < raw.fixes.size(); ++i) put(raw.owners[i], raw.fixes[i]);
  });
  raw.fixes = std::vector<Fix>();
  const std::vector<std::span<Fix>> ordered = put_in_order(grouped, plausible, options, raw);
  if (!options.cut_minutes) refuse_false_ids(raw.groups, ordered);

  Traces traces;
  traces.files = std::move(raw.files);
  traces.own = std::move(raw.own);
  traces.fixes.values.reserve(grouped.values.size());
  raw.counts.cut_minutes = options.cut_minutes.value_or(kDefaultCutMinutes);
  for (std::size_t i = 0; i < raw.groups.size(); ++i) {
    const FixGroup& group = raw.groups[i];
    if (!group.is_copy)
      add_drives(group, ordered[i], group.kind == Kind::kLog || options.cut_minutes, traces, raw.counts);
  }
  // Lines and tracks have no column that could tell vehicles apart.
  if (std::ranges::any_of(raw.groups, [](const FixGroup& group) { return group.kind != Kind::kTrack; }))
    refuse_mixed_fixes(traces, options);
  forget_far_off(traces.fixes.values, plausible);
  return {std::move(traces), std::move(raw.counts)};
}

}  // namespace onward
