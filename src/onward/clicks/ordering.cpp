#include "onward/clicks/ordering.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <tuple>

#include "onward/base/error.h"
#include "onward/base/parallel.h"

namespace onward::clicks {
namespace {

constexpr std::size_t kBucketOwners = 1 << 13;
constexpr std::size_t kMaxClicks = std::numeric_limits<Index>::max();
constexpr std::size_t kAhead = 16;  // How many sessions ahead to fetch into the cache.

struct Entry {
  table::Time time;
  double order;
  Index arrival, item;

  bool operator<(const Entry& other) const {
    return std::tie(time, order, arrival) < std::tie(other.time, other.order, other.arrival);
  }
};

// Sorts as owner_order() does, as far as seven bytes tell.
std::uint64_t sort_key(std::string_view id) {
  std::uint64_t key = owner_order(id).first;
  for (std::size_t i = 0; i < 7; ++i)
    key = key << 8 | (i < id.size() ? static_cast<unsigned char>(id[i]) : 0);
  return key;
}

// Halves the values at their median until each thread has a part to sort.
template <class T, class Less>
void parallel_sort(std::vector<T>& values, const Less& less) {
  const std::size_t parts = std::bit_ceil(part_count(values.size(), 1 << 14));
  const auto edge = [&](std::size_t i, std::size_t of) { return values.begin() + values.size() * i / of; };
  for (std::size_t cut = 1; cut < parts; cut *= 2) {
    parallel_tasks(cut, [&](std::size_t i) {
      std::nth_element(edge(i, cut), edge(2 * i + 1, 2 * cut), edge(i + 1, cut), less);
    });
  }
  parallel_tasks(parts, [&](std::size_t i) { std::sort(edge(i, parts), edge(i + 1, parts), less); });
}

}  // namespace

struct Ordering::Session {
  table::Time end;
  std::uint64_t name_key;
  Index owner, piece;  // Which of the owner's sessions it is, from 1.
  Index start, size;   // In items_ and times_.
};

void Ordering::add(std::span<const Click> clicks, std::span<const double> orders) {
  for (std::size_t i = 0; i < clicks.size(); ++i) {
    const std::size_t number = clicks[i].owner / kBucketOwners;
    while (number >= buckets_.size()) buckets_.emplace_back(&bucket_memory_);
    // Too many buckets fill at once for the processor to foresee the next cache line of each.
    __builtin_prefetch(&buckets_[number].clicks.emplace_back(clicks[i]) + 4, 1);
    if (rules_.by_order) buckets_[number].orders.push_back(orders[i]);
  }
}

void Ordering::finish(const Texts& owners, Log& log) && {
  std::vector<Session> sessions = sort_buckets(owners);

  parallel_sort(sessions, [&](const Session& a, const Session& b) {
    if (a.end != b.end) return a.end < b.end;
    if (a.name_key != b.name_key) return a.name_key < b.name_key;
    return text_at(owners, a.owner) < text_at(owners, b.owner);
  });
  if (rules_.keep_ends) {
    log.ends.resize(sessions.size());
    std::ranges::transform(sessions, log.ends.begin(), &Session::end);
  }
  parallel_tasks(2, [&](std::size_t task) {
    task == 0 ? gather_clicks(sessions, log) : gather_names(sessions, owners, log.names);
  });
}

std::vector<Ordering::Session> Ordering::sort_buckets(const Texts& owners) {
  std::vector<std::size_t> starts{0};
  for (const Bucket& bucket : buckets_) starts.push_back(starts.back() + bucket.clicks.size());
  if (starts.back() > kMaxClicks) throw InputError("the log has more than {} clicks, the limit", kMaxClicks);
  resize_huge(items_, starts.back());
  if (rules_.keep_times) resize_huge(times_, starts.back());

  std::vector<std::vector<Session>> of_part(part_count(buckets_.size(), 1));
  parallel_for(buckets_.size(), 1, [&](Part part) {
    std::vector<Session> sessions;
    reserve_huge(sessions, owners.size());
    for (std::size_t i = part.begin; i < part.end; ++i) sort_bucket(i, starts[i], owners, sessions);
    of_part[part.index] = std::move(sessions);
  });
  buckets_.clear();
  bucket_memory_.release();
  for (const auto& some : std::span(of_part).subspan(1))
    of_part[0].insert(of_part[0].end(), some.begin(), some.end());
  return std::move(of_part[0]);
}

void Ordering::sort_bucket(std::size_t number, std::size_t start, const Texts& owners,
                           std::vector<Session>& sessions) {
  const Bucket& bucket = buckets_[number];
  const Index first_owner = number * kBucketOwners;
  Jagged<Entry> by_owner;
  group_into(by_owner, std::min(kBucketOwners, owners.size() - first_owner), [&](const auto& put) {
    Index arrival = 0;
    for (const Click& click : bucket.clicks) {
      put(click.owner - first_owner,
          Entry{click.time, rules_.by_order ? bucket.orders[arrival] : 0, arrival, click.item});
      ++arrival;
    }
  });

  Index at = start;
  for (Index row = 0; row < by_owner.size(); ++row) {
    const std::span<Entry> entries = by_owner[row];
    if (!std::is_sorted(entries.begin(), entries.end())) std::sort(entries.begin(), entries.end());
    const Index owner = first_owner + row;
    const std::uint64_t key = sort_key(text_at(owners, owner));
    Index piece = 0;
    for (const Entry& entry : entries) {
      // Unsigned, since two times can be further apart than a Time holds.
      const auto silence = [&] { return static_cast<std::uint64_t>(entry.time) - sessions.back().end; };
      if (piece == 0 || (rules_.gap && silence() > static_cast<std::uint64_t>(*rules_.gap))) {
        sessions.push_back({entry.time, key, owner, ++piece, at, 0});
      }
      // Without times, sessions go by their first rows.
      if (rules_.by_time) sessions.back().end = entry.time;
      ++sessions.back().size;
      if (rules_.keep_times) times_[at] = entry.time;
      items_[at++] = entry.item;
    }
  }
}

void Ordering::gather_clicks(std::span<const Session> sessions, Log& log) const {
  reserve_huge(log.sessions.values, items_.size());
  reserve_huge(log.sessions.offsets, sessions.size() + 1);
  reserve_huge(log.times, times_.size());
  for (std::size_t i = 0; i < sessions.size(); ++i) {
    if (i + kAhead < sessions.size()) __builtin_prefetch(&items_[sessions[i + kAhead].start]);
    log.sessions.add_row(std::span(items_).subspan(sessions[i].start, sessions[i].size));
    if (!rules_.keep_times) continue;
    const auto times = times_.begin() + sessions[i].start;
    log.times.insert(log.times.end(), times, times + sessions[i].size);
  }
}

void Ordering::gather_names(std::span<const Session> sessions, const Texts& owners, Texts& names) const {
  reserve_huge(names.values, owners.values.size());
  reserve_huge(names.offsets, sessions.size() + 1);
  for (std::size_t i = 0; i < sessions.size(); ++i) {
    if (i + 2 * kAhead < sessions.size()) {
      __builtin_prefetch(&owners.offsets[sessions[i + 2 * kAhead].owner]);
      __builtin_prefetch(owners[sessions[i + kAhead].owner].data());
    }
    const std::span<const char> owner = owners[sessions[i].owner];
    names.values.insert(names.values.end(), owner.begin(), owner.end());
    if (rules_.gap)
      std::ranges::copy('#' + std::to_string(sessions[i].piece), std::back_inserter(names.values));
    names.end_row();
  }
}

}  // namespace onward::clicks
