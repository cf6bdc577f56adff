#include "onward/clicks/ordering.h"

#include <algorithm>
#include <bit>
#include <tuple>

#include "onward/base/parallel.h"

namespace onward::clicks {
namespace {

constexpr std::size_t kBucketOwners = 1 << 14;

struct Entry {
  table::Time time;
  double order;
  Index arrival, item;

  bool operator<(const Entry& other) const {
    return std::tie(time, order, arrival) < std::tie(other.time, other.order, other.arrival);
  }
};

// Sorts as the id's length and then its text do, as far as seven bytes tell. So 9 comes before 10.
std::uint64_t sort_key(std::string_view id) {
  std::uint64_t key = std::min<std::size_t>(id.size(), 255);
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
  Index start, size;   // In its bucket.
};

void Ordering::add(std::span<const Click> clicks, std::span<const double> orders) {
  for (std::size_t i = 0; i < clicks.size(); ++i) {
    const std::size_t number = clicks[i].owner / kBucketOwners;
    if (number >= buckets_.size()) buckets_.resize(number + 1);
    buckets_[number].clicks.push_back(clicks[i]);
    if (rules_.by_order) buckets_[number].orders.push_back(orders[i]);
  }
}

std::vector<Ordering::Session> Ordering::sort_bucket(Bucket& bucket, Index first_owner,
                                                     const Texts& owners) const {
  Jagged<Entry> by_owner;
  group_into(by_owner, std::min(kBucketOwners, owners.size() - first_owner), [&](const auto& put) {
    Index arrival = 0;
    for (const Click& click : bucket.clicks) {
      put(click.owner - first_owner,
          Entry{click.time, rules_.by_order ? bucket.orders[arrival] : 0, arrival, click.item});
      ++arrival;
    }
  });
  bucket = {};
  bucket.items.reserve(by_owner.values.size());
  if (rules_.keep_times) bucket.times.reserve(by_owner.values.size());

  std::vector<Session> sessions;
  sessions.reserve(by_owner.size());
  for (Index row = 0; row < by_owner.size(); ++row) {
    const std::span<Entry> entries = by_owner[row];
    if (!std::is_sorted(entries.begin(), entries.end())) std::sort(entries.begin(), entries.end());
    const Index owner = first_owner + row;
    const std::uint64_t key = rules_.by_time || rules_.by_order ? sort_key(text_at(owners, owner)) : owner;
    Index piece = 0;
    for (const Entry& entry : entries) {
      // Unsigned, since two times can be further apart than a Time holds.
      const auto silence = [&] { return static_cast<std::uint64_t>(entry.time) - sessions.back().end; };
      if (piece == 0 || (rules_.gap && silence() > static_cast<std::uint64_t>(*rules_.gap))) {
        sessions.push_back({0, key, owner, ++piece, static_cast<Index>(bucket.items.size()), 0});
      }
      sessions.back().end = entry.time;
      ++sessions.back().size;
      bucket.items.push_back(entry.item);
      if (rules_.keep_times) bucket.times.push_back(entry.time);
    }
  }
  return sessions;
}

void Ordering::finish(const Texts& owners, Log& log) && {
  std::vector<std::vector<Session>> of_bucket(buckets_.size());
  parallel_tasks(buckets_.size(),
                 [&](std::size_t i) { of_bucket[i] = sort_bucket(buckets_[i], i * kBucketOwners, owners); });
  std::size_t count = 0;
  for (const auto& some : of_bucket) count += some.size();
  std::vector<Session> sessions;
  sessions.reserve(count);
  for (auto& some : of_bucket) {
    sessions.insert(sessions.end(), some.begin(), some.end());
    some = std::vector<Session>();
  }
  // Sessions that end together go by name, so that the order of rows has no say.
  parallel_sort(sessions, [&](const Session& a, const Session& b) {
    if (a.end != b.end) return a.end < b.end;
    if (a.name_key != b.name_key) return a.name_key < b.name_key;
    return text_at(owners, a.owner) < text_at(owners, b.owner);
  });
  gather(sessions, owners, log);
}

void Ordering::gather(std::span<const Session> sessions, const Texts& owners, Log& log) const {
  const auto gather_clicks = [&] {
    std::size_t clicks = 0;
    for (const Bucket& bucket : buckets_) clicks += bucket.items.size();
    log.sessions.values.reserve(clicks);
    log.sessions.offsets.reserve(sessions.size() + 1);
    if (rules_.keep_times) log.times.reserve(clicks);
    for (const Session& session : sessions) {
      const Bucket& bucket = buckets_[session.owner / kBucketOwners];
      log.sessions.add_row(std::span(bucket.items).subspan(session.start, session.size));
      if (!rules_.keep_times) continue;
      const auto times = bucket.times.begin() + session.start;
      log.times.insert(log.times.end(), times, times + session.size);
    }
  };
  const auto gather_names = [&] {
    std::vector<char>& letters = log.names.values;
    letters.reserve(owners.values.size());
    log.names.offsets.reserve(sessions.size() + 1);
    for (const Session& session : sessions) {
      const std::span<const char> owner = owners[session.owner];
      letters.insert(letters.end(), owner.begin(), owner.end());
      if (rules_.gap) std::ranges::copy('#' + std::to_string(session.piece), std::back_inserter(letters));
      log.names.end_row();
    }
  };
  parallel_tasks(2, [&](std::size_t task) { task == 0 ? gather_clicks() : gather_names(); });
}

}  // namespace onward::clicks
