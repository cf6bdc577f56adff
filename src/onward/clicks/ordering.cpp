#include "onward/clicks/ordering.h"

#include <algorithm>
#include <bit>
#include <boost/sort/pdqsort/pdqsort.hpp>

#include "onward/base/parallel.h"

namespace onward::clicks {
namespace {

using Session = Grouping::Session;

constexpr std::size_t kAhead = 16;  // How many sessions ahead to fetch into the cache.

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
  parallel_tasks(parts, [&](std::size_t i) {
    boost::sort::pdqsort_branchless(edge(i, parts), edge(i + 1, parts), less);
  });
}

void gather_events(const Grouping& grouping, Events& events) {
  const std::vector<Session>& sessions = grouping.sessions;
  events.for_each_column(grouping.events, [](auto& own, const auto& all) { reserve_huge(own, all.size()); });
  reserve_huge(events.offsets, sessions.size() + 1);
  for (std::size_t i = 0; i < sessions.size(); ++i) {
    if (i + kAhead < sessions.size()) __builtin_prefetch(&grouping.events.values[sessions[i + kAhead].start]);
    const std::size_t begin = sessions[i].start, end = begin + sessions[i].size;
    if (grouping.copies.any(begin, end - begin)) {
      for (std::size_t at = begin; at < end; ++at) {
        if (!grouping.copies.any(at)) events.append(grouping.events, at, at + 1);
      }
    } else {
      events.append(grouping.events, begin, end);
    }
    events.end_row();
  }
}

void gather_names(std::span<const Session> sessions, const Texts& owners, bool with_pieces, Texts& names) {
  reserve_huge(names.values, owners.values.size());
  reserve_huge(names.offsets, sessions.size() + 1);
  for (std::size_t i = 0; i < sessions.size(); ++i) {
    if (i + 2 * kAhead < sessions.size()) {
      __builtin_prefetch(&owners.offsets[sessions[i + 2 * kAhead].owner]);
      __builtin_prefetch(owners[sessions[i + kAhead].owner].data());
    }
    const std::span<const char> owner = owners[sessions[i].owner];
    names.values.insert(names.values.end(), owner.begin(), owner.end());
    if (with_pieces)
      std::ranges::copy('#' + std::to_string(sessions[i].piece), std::back_inserter(names.values));
    names.end_row();
  }
}

}  // namespace

void sort_sessions(Grouping& grouping, const Texts& owners) {
  parallel_sort(grouping.sessions, [&](const Session& a, const Session& b) {
    if (a.end != b.end) [[likely]]
      return a.end < b.end;
    if (a.name_key != b.name_key) return a.name_key < b.name_key;
    return text_at(owners, a.owner) < text_at(owners, b.owner);
  });
}

void gather_sessions(const Grouping& grouping, const Texts& owners, bool owners_are_users, Log& log) {
  if (!log.share.is_whole()) {
    log.ends.resize(grouping.sessions.size());
    std::ranges::transform(grouping.sessions, log.ends.begin(), &Session::end);
  }
  parallel_tasks(2, [&](std::size_t task) {
    task == 0 ? gather_events(grouping, log.sessions)
              : gather_names(grouping.sessions, owners, owners_are_users, log.names);
  });
}

}  // namespace onward::clicks
