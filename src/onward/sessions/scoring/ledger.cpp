#include "onward/sessions/scoring/ledger.h"

#include <tsl/robin_map.h>

#include <algorithm>
#include <map>
#include <set>

#include "onward/base/hash.h"
#include "onward/base/random.h"

namespace onward::sessions {
namespace {

// The oldest entries make room. This many hours are seven years.
constexpr std::size_t kMostHours = 65'536, kMostMarks = 4096;
constexpr std::size_t kRunLength = 16;

std::vector<std::uint64_t> id_hashes(const clicks::Log& log) {
  std::vector<std::uint64_t> hashes(log.items.size());
  for (Index item = 0; item < hashes.size(); ++item) hashes[item] = hash_of(log.items[item]);
  return hashes;
}

struct Stamp {
  std::int64_t hour;
  table::Time time;
  std::uint64_t hash;
};

// An event's hash takes in the item before it, which tells events apart in a log with dates and no hours.
template <class Visit>
void for_each_stamp(const clicks::Log& log, const Visit& visit) {
  const std::vector<std::uint64_t> ids = id_hashes(log);
  const clicks::Events& events = log.sessions;
  for (std::size_t session = 0; session < events.size(); ++session) {
    std::uint64_t before = 0;
    for (std::size_t event = events.offsets[session]; event < events.offsets[session + 1]; ++event) {
      const table::Time time = events.times[event];
      const std::uint64_t id = ids[events.values[event]];
      visit(event,
            Stamp{time / table::kHour, time, Random{id, before, static_cast<std::uint64_t>(time)}.bits()});
      before = id;
    }
  }
}

// What a log has in one hour.
struct Tallied {
  Stamp newest{0, INT64_MIN, 0};
  table::Time first = INT64_MAX;
  std::size_t clicks = 0;

  void add(const Tallied& other) {
    if (std::pair(other.newest.time, other.newest.hash) > std::pair(newest.time, newest.hash))
      newest = other.newest;
    first = std::min(first, other.first);
    clicks += other.clicks;
  }
};

// Of the events that `counts`, on all ranks.
template <class Counts>
std::map<std::int64_t, Tallied> by_hour(const clicks::Log& log, const Counts& counts) {
  tsl::robin_map<std::int64_t, Tallied> own;
  for_each_stamp(log, [&](std::size_t /*event*/, const Stamp& stamp) {
    if (counts(stamp)) own[stamp.hour].add({stamp, stamp.time, 1});
  });
  std::vector<Tallied> rows;
  rows.reserve(own.size());
  for (const auto& entry : own) rows.push_back(entry.second);
  Jagged<Tallied> all;
  log.share.ranks->gather(rows, all);
  std::map<std::int64_t, Tallied> hours;
  for (const Tallied& row : all.values) hours[row.newest.hour].add(row);
  return hours;
}

// For each session of the whole log, a hash of its items.
std::vector<std::size_t> session_hashes(const clicks::Log& log) {
  const std::vector<std::uint64_t> ids = id_hashes(log);
  std::vector<std::size_t> hashes(log.session_count());
  for (std::size_t session = 0; session < log.sessions.size(); ++session) {
    std::size_t& hash = hashes[log.share.place(session)];
    for (const Index item : log.sessions[session]) hash = Random{hash, ids[item]}.bits();
  }
  log.share.ranks->sum(hashes);
  return hashes;
}

template <class T>
void keep_last(std::vector<T>& entries, std::size_t most) {
  if (entries.size() > most) entries.erase(entries.begin(), entries.end() - most);
}

}  // namespace

std::optional<std::pair<table::Time, table::Time>> Ledger::dates() const {
  if (dates_.empty()) return std::nullopt;
  return std::pair(dates_.front(), dates_.back());
}

std::vector<bool> Ledger::enter(const clicks::Log& log) {
  const Ranks& ranks = *log.share.ranks;
  std::vector<bool> learned =
      ranks.total(log.sessions.times.size()) > 0 ? enter_by_time(log) : enter_by_order(log);
  if (ranks.total(std::ranges::count(learned, true)) == 0) learned = {};
  return learned;
}

std::vector<bool> Ledger::enter_by_time(const clicks::Log& log) {
  tsl::robin_map<std::uint64_t, std::size_t> entries;
  for (std::size_t i = 0; i < hours_.size(); ++i) entries[hours_[i].newest] = i;
  std::vector<std::size_t> found(hours_.size());
  const auto newest_known = by_hour(log, [&](const Stamp& stamp) {
    const auto entry = entries.find(stamp.hash);
    if (entry != entries.end()) found[entry->second] = 1;
    return entry != entries.end();
  });
  log.share.ranks->sum(found);
  std::map<std::int64_t, std::size_t> known_clicks;
  std::vector<Hour> kept;
  for (std::size_t i = 0; i < hours_.size(); ++i) {
    if (found[i] > 0) known_clicks[hours_[i].hour] += hours_[i].clicks;
    if (found[i] == 0) kept.push_back(hours_[i]);
  }

  const auto is_covered = [&](const Stamp& stamp) {
    const auto known = newest_known.find(stamp.hour);
    return known != newest_known.end() && stamp.time <= known->second.newest.time;
  };
  const auto covered = by_hour(log, is_covered);
  // Where events came late there are more than were learned. Which they are is not known, so lots are drawn.
  std::vector<bool> learned(log.sessions.values.size());
  for_each_stamp(log, [&](std::size_t event, const Stamp& stamp) {
    learned[event] = is_covered(stamp) && Random{stamp.hash, covered.at(stamp.hour).clicks}.below(
                                              covered.at(stamp.hour).clicks) < known_clicks[stamp.hour];
  });

  for (const auto& [hour, all] : by_hour(log, [](const Stamp&) { return true; })) {
    const std::size_t before = known_clicks[hour],
                      repeated = before > 0 ? std::min(before, covered.at(hour).clicks) : 0;
    kept.push_back({hour, all.newest.hash, before + all.clicks - repeated});
    if (dates_.empty()) dates_ = {all.first, all.first};
    dates_ = {std::min(dates_.front(), all.first), std::max(dates_.back(), all.newest.time)};
  }
  std::ranges::stable_sort(kept, {}, &Hour::hour);
  keep_last(kept, kMostHours);
  hours_ = std::move(kept);
  return learned;
}

std::vector<bool> Ledger::enter_by_order(const clicks::Log& log) {
  const std::vector<std::size_t> hashes = session_hashes(log);
  const auto run_to = [&](std::size_t end) {
    return std::span(hashes).first(end).last(std::min(end, kRunLength));
  };
  tsl::robin_map<std::uint64_t, std::size_t> unmet;
  for (const Mark& mark : marks_) unmet[mark.run] = std::max(unmet[mark.run], mark.sessions);
  // For each place, the furthest end of a learned stretch that starts there or before.
  std::vector<std::size_t> reach(hashes.size());
  for (std::size_t end = 1; end <= hashes.size() && !unmet.empty(); ++end) {
    const auto mark = unmet.find(hash_of(run_to(end)));
    if (mark == unmet.end()) continue;
    reach[end - std::clamp<std::size_t>(mark->second, 1, end)] = end;
    unmet.erase(mark);
  }
  for (std::size_t place = 1; place < reach.size(); ++place)
    reach[place] = std::max(reach[place], reach[place - 1]);
  std::vector<bool> learned;
  for (std::size_t session = 0; session < log.sessions.size(); ++session) {
    const std::size_t place = log.share.place(session);
    learned.resize(log.sessions.offsets[session + 1], place < reach[place]);
  }

  // The earlier marks serve if the last sessions have since grown. A bot's sessions, all alike, mark no
  // place.
  for (std::size_t back = 0; back < hashes.size(); back = 4 * back + kRunLength) {
    const std::span<const std::size_t> run = run_to(hashes.size() - back);
    if (2 * std::set(run.begin(), run.end()).size() >= run.size())
      marks_.push_back({hash_of(run), hashes.size() - back});
  }
  keep_last(marks_, kMostMarks);
  return learned;
}

void Ledger::read(ModelReader& file) {
  if (!file.has_tensor("ledger.hours")) return;
  file.read("ledger.hours", hours_);
  file.read("ledger.marks", marks_);
  file.read("ledger.dates", dates_);
}

void Ledger::add_to(ModelWriter& file) const {
  if (empty()) return;
  file.add("ledger.hours", hours_);
  file.add("ledger.marks", marks_);
  file.add("ledger.dates", dates_);
}

}  // namespace onward::sessions
