#include "onward/clicks/grouping.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <memory>
#include <utility>

#include "onward/base/error.h"
#include "onward/base/hash.h"
#include "onward/base/parallel.h"
#include "onward/clicks/shared_ids.h"

namespace onward::clicks {
namespace {

constexpr std::size_t kMaxClicks = std::numeric_limits<Index>::max();

std::uint64_t name_key(std::string_view id) {
  std::uint64_t key = owner_order(id).first;
  for (std::size_t i = 0; i < 7; ++i)
    key = key << 8 | (i < id.size() ? static_cast<unsigned char>(id[i]) : 0);
  return key;
}

// Makes the sessions of one thread's buckets.
class Grouper {
 public:
  Grouper(const GroupingRules& rules, const Texts& owners, Events& events)
      : rules_(rules), owners_(owners), events_(events) {
    reserve_huge(result.sessions, owners.size());
  }

  void add_bucket(const ClickStore::Bucket& bucket, Index first_owner, std::size_t start) {
    details_.assign(bucket.details.begin(), bucket.details.end());
    orders_.assign(bucket.orders.begin(), bucket.orders.end());
    next_ = start;
    group_into(by_owner_, std::min(ClickStore::kBucketOwners, owners_.size() - first_owner),
               [&](const auto& put) {
                 Index arrival = 0;
                 for (const Click& click : bucket.clicks) {
                   if (rules_.plausible.holds(click.time))
                     put(click.owner - first_owner, Entry{click.time, arrival, click.item});
                   ++arrival;
                 }
               });
    result.far_off += bucket.clicks.size() - by_owner_.values.size();

    for (Index row = 0; row < by_owner_.size(); ++row) sort(by_owner_[row]);
    const std::vector<bool> shared = find_shared_ids(by_owner_, details_, rules_);
    for (Index row = 0; row < by_owner_.size(); ++row) {
      if (by_owner_[row].empty()) continue;
      shared[row] ? add_each_user(first_owner + row, by_owner_[row])
                  : add_owner(first_owner + row, by_owner_[row]);
    }
  }

  Grouping result;
  std::vector<std::pair<std::size_t, Index>> users_of_shared;  // By their places among the sessions.

 private:
  const Details& details(const Entry& entry) const {
    static constexpr Details kNone;
    return details_.empty() ? kNone : details_[entry.arrival];
  }

  double order(const Entry& entry) const { return orders_.empty() ? NAN : orders_[entry.arrival]; }

  // An order that some of the clicks lack cannot place them, so then the rows' order holds.
  bool has_order(Entries entries) const {
    return !orders_.empty() &&
           std::ranges::none_of(entries, [&](const Entry& e) { return std::isnan(order(e)); });
  }

  void sort(Entries entries) const {
    const auto sort_by = [&](const auto& key) {
      if (!std::ranges::is_sorted(entries, {}, key)) std::ranges::sort(entries, {}, key);
    };
    if (has_order(entries))
      return sort_by([&](const Entry& e) { return std::tuple(e.time, order(e), e.arrival); });
    sort_by([](const Entry& e) { return std::pair(e.time, e.arrival); });
  }

  void add_each_user(Index owner, Entries entries) {
    ++result.shared_ids;
    assign_guests(entries, details_, rules_.gap);
    const auto user_of = [&](const Entry& entry) { return details(entry).user; };
    std::ranges::stable_sort(entries, {}, user_of);
    for (auto begin = entries.begin(), end = begin; begin != entries.end(); begin = end) {
      end = std::ranges::upper_bound(begin, entries.end(), user_of(*begin), {}, user_of);
      if (user_of(*begin) == kGuest) {
        result.guests_of_shared_ids += end - begin;
        continue;
      }
      users_of_shared.emplace_back(result.sessions.size(), user_of(*begin));
      add_session(owner, 1, {begin, end});
    }
  }

  void add_owner(Index owner, Entries entries) {
    if (entries.size() >= table::kManyRows)
      result.large_owners.push_back({owner, entries.size(), {entries.front().time, entries.back().time}});
    if (!rules_.owners_are_users) {
      look_for_restarts(entries);
      return add_session(owner, 1, entries);
    }
    Index piece = 0;
    for_each_visit(entries, rules_.gap, [&](Entries visit) { add_session(owner, ++piece, visit); });
  }

  void look_for_restarts(Entries entries) {
    constexpr table::Time kNight = 6 * table::kHour;
    if (!rules_.by_time || !further_apart(entries.front(), entries.back(), kNight)) return;
    const auto silent = [&](const Entry& a, const Entry& b) { return further_apart(a, b, rules_.gap); };
    const auto before = std::ranges::adjacent_find(entries, silent);
    if (before == entries.end()) return;
    Grouping::Returns& returns = result.returns;
    ++returns.ids;
    returns.clicks += entries.size();
    returns.in_turn += before[1].time >= std::exchange(last_return_, before[1].time) ? 1 : 0;
  }

  void add_session(Index owner, Index piece, Entries entries) {
    // Without times, sessions go by their first rows.
    const table::Time end = rules_.by_time ? entries.back().time : entries.front().time;
    result.sessions.push_back(
        {end, name_key(text_at(owners_, owner)), owner, piece, next_, static_cast<Index>(entries.size())});
    result.period = {std::min(result.period.first, entries.front().time), std::max(result.period.last, end)};
    result.clock_moves |= entries.front().time != entries.back().time;
    look_for_copies(entries);
    for (const Entry& entry : entries) {
      result.whole_minutes = result.whole_minutes && entry.time % table::kMinute == 0;
      if (rules_.keep_times) events_.times[next_] = entry.time;
      if (rules_.keep_types) events_.types[next_] = details(entry).type;
      if (rules_.keep_users) events_.users[next_] = details(entry).user;
      events_.values[next_++] = entry.item;
    }
  }

  void look_for_copies(Entries entries) {
    const bool by_order = has_order(entries);
    const auto tie = [&](const Entry& a, const Entry& b) {
      return (!rules_.by_time || a.time == b.time) && (!by_order || order(a) == order(b));
    };
    bool repeats = false;
    for (std::size_t begin = 0, end = 1; end < entries.size(); begin = end++) {
      for (; end < entries.size() && tie(entries[begin], entries[end]); ++end)
        result.ties += entries[end].item != entries[end - 1].item ? 1 : 0;
      repeats = repeats || (end - begin > 1 && repeats_an_item(entries.subspan(begin, end - begin)));
    }
    // Two exports may give the same times with more and with fewer decimals.
    const bool in_pairs = !repeats && stands_in_pairs(entries);
    if (!repeats && !in_pairs) return;
    hashes_.clear();
    for (const Entry& entry : entries) {
      const Details& more = details(entry);
      const std::uint64_t event = hash_of(std::array<std::uint64_t, 4>{
          in_pairs ? hashes_.size() / 2 : static_cast<std::uint64_t>(rules_.by_time ? entry.time : 0),
          std::bit_cast<std::uint64_t>(order(entry)), entry.item, more.type});
      hashes_.push_back(
          {event, event + (in_pairs ? hashes_.size() : more.others) + (std::uint64_t{more.user} << 32)});
    }
    result.copies.add_suspect(next_, hashes_);
  }

  bool stands_in_pairs(Entries entries) const {
    bool alike = rules_.by_time && entries.size() % 2 == 0;
    for (std::size_t i = 0; i < entries.size() && alike; i += 2)
      alike = entries[i].item == entries[i + 1].item &&
              !further_apart(entries[i], entries[i + 1], table::kSecond - 1);
    return alike;
  }

  bool repeats_an_item(Entries tied) {
    if (tied.size() <= 16) {
      for (auto entry = tied.begin() + 1; entry != tied.end(); ++entry) {
        if (std::ranges::find(tied.begin(), entry, entry->item, &Entry::item) != entry) return true;
      }
      return false;
    }
    items_.clear();
    for (const Entry& entry : tied) items_.push_back(entry.item);
    std::ranges::sort(items_);
    return std::ranges::adjacent_find(items_) != items_.end();
  }

  const GroupingRules& rules_;
  const Texts& owners_;
  Events& events_;
  Index next_ = 0;  // In events_.
  table::Time last_return_ = table::kNotATime;

  Jagged<Entry> by_owner_;
  std::vector<Details> details_;
  std::vector<double> orders_;
  std::vector<Index> items_;
  std::vector<Copies::RowHash> hashes_;
};

void append(Grouping& all, const Grouping& part) {
  all.sessions.insert(all.sessions.end(), part.sessions.begin(), part.sessions.end());
  all.copies.append(part.copies);
  all.large_owners.insert(all.large_owners.end(), part.large_owners.begin(), part.large_owners.end());
  all.period = {std::min(all.period.first, part.period.first), std::max(all.period.last, part.period.last)};
  all.far_off += part.far_off;
  all.guests_of_shared_ids += part.guests_of_shared_ids;
  all.shared_ids += part.shared_ids;
  all.ties += part.ties;
  all.clock_moves |= part.clock_moves;
  all.returns = {all.returns.ids + part.returns.ids, all.returns.clicks + part.returns.clicks,
                 all.returns.in_turn + part.returns.in_turn};
  all.whole_minutes = all.whole_minutes && part.whole_minutes;
}

}  // namespace

Grouping group_clicks(ClickStore&& store, const GroupingRules& rules, Texts& owners, const Texts& users) {
  const std::vector<ClickStore::Bucket>& buckets = store.buckets();
  std::vector<std::size_t> starts{0};
  for (const auto& bucket : buckets) starts.push_back(starts.back() + bucket.clicks.size());
  if (starts.back() > kMaxClicks) throw InputError("the log has more than {} clicks, the limit", kMaxClicks);
  Events events;
  resize_huge(events.values, starts.back());
  if (rules.keep_times) resize_huge(events.times, starts.back());
  if (rules.keep_types) resize_huge(events.types, starts.back());
  if (rules.keep_users) resize_huge(events.users, starts.back());

  std::vector<std::unique_ptr<Grouper>> parts(part_count(buckets.size(), 1));
  parallel_for(buckets.size(), 1, [&](Part part) {
    parts[part.index] = std::make_unique<Grouper>(rules, owners, events);
    for (std::size_t i = part.begin; i < part.end; ++i)
      parts[part.index]->add_bucket(buckets[i], i * ClickStore::kBucketOwners, starts[i]);
  });

  store.clear();

  Grouping& all = parts[0]->result;
  for (const auto& part : parts) {
    for (const auto& [place, user] : part->users_of_shared) {
      Grouping::Session& session = part->result.sessions[place];
      const std::string name = fmt::format("{}#{}", text_at(users, user), text_at(owners, session.owner));
      session.owner = owners.size();
      session.name_key = name_key(name);
      owners.add_row(name);
    }
    if (part != parts[0]) append(all, std::exchange(part->result, {}));
  }
  all.events = std::move(events);
  return std::move(all);
}

}  // namespace onward::clicks
