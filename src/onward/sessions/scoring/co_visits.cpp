#include "onward/sessions/scoring/co_visits.h"

#include <tsl/robin_map.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "onward/base/parallel.h"
#include "onward/sessions/scoring/trends.h"

namespace onward::sessions {
namespace {

using Neighbour = CoVisits::Neighbour;

constexpr std::size_t kFarthest = 10, kMostNeighbours = 32;
// All pairs around about so many clicks are held at once, before the rare ones are dropped.
constexpr std::size_t kClicksAtOnce = 200'000;

struct Click {
  Index session, position;
};

// A pair's counts in the whole log, and in the part of it that is new to the model.
struct Pair {
  Index item;
  Index session;  // The latest that counted as together.
  float together = 0, follows = 0, new_together = 0, new_follows = 0;
};

class Pairs {
 public:
  Pair& operator[](Index item) {
    const auto [found, is_new] = places_.try_emplace(item, all.size());
    if (is_new) all.push_back({item, static_cast<Index>(-1)});
    return all[found->second];
  }

  std::vector<Pair> all;

 private:
  tsl::robin_map<Index, Index> places_{128};
};

// A row for each wanted item.
Jagged<Click> clicks_on(const Timeline& timeline, std::size_t sessions, std::span<const Index> wanted) {
  std::vector<Index> rows(wanted.back() + 1, wanted.size());
  for (Index row = 0; row < wanted.size(); ++row) rows[wanted[row]] = row;
  const std::vector<std::size_t>& offsets = timeline.sessions().offsets;
  Jagged<Click> clicks;
  group_into(clicks, wanted.size(), [&](const auto& put) {
    for (Index session = 0; session < sessions; ++session) {
      for (Index position = 0; position < offsets[session + 1] - offsets[session]; ++position) {
        const Index item = timeline.item(offsets[session] + position);
        if (item < rows.size() && rows[item] < wanted.size()) put(rows[item], Click{session, position});
      }
    }
  });
  return clicks;
}

std::vector<Pair> pairs_around(const Timeline& timeline, std::span<const Click> clicks, double now) {
  const std::vector<std::size_t>& offsets = timeline.sessions().offsets;
  Pairs pairs;
  for (const Click click : clicks) {
    const std::size_t at = offsets[click.session] + click.position,
                      end = std::min(at + kFarthest + 1, offsets[click.session + 1]);
    // Coarse weights sum exactly, so ties fall alike on any number of ranks.
    const float weight = std::ceil(256 * faded(now - timeline.day(click.session, at))[0]) / 256;
    for (std::size_t event = at - std::min<std::size_t>(click.position, kFarthest); event < end; ++event) {
      if (timeline.item(event) == timeline.item(at) && event != at + 1) continue;
      Pair& pair = pairs[timeline.item(event)];
      const float together = std::exchange(pair.session, click.session) != click.session ? weight : 0,
                  follows = event == at + 1 ? weight : 0;
      pair.together += together;
      pair.follows += follows;
      if (timeline.is_learned(std::max(at, event))) continue;
      pair.new_together += together;
      pair.new_follows += follows;
    }
  }
  return std::move(pairs.all);
}

// A pair that was too rare to be kept has lost its count, and wins it back from the part of the log that is
// given again. Otherwise frequent small updates would never let a newcomer in.
std::vector<Neighbour> commonest(Pairs& pairs, std::span<const Neighbour> old, float kept) {
  for (const Neighbour& neighbour : old) {
    Pair& pair = pairs[neighbour.item];
    pair.together = std::max(pair.together, kept * neighbour.together + pair.new_together);
    pair.follows = std::max(pair.follows, kept * neighbour.follows + pair.new_follows);
  }
  // What only one session has had would give that session away.
  std::erase_if(pairs.all, [](const Pair& pair) { return pair.together <= 1; });
  const auto end = pairs.all.begin() + std::min(kMostNeighbours, pairs.all.size());
  std::partial_sort(pairs.all.begin(), end, pairs.all.end(), [](const Pair& a, const Pair& b) {
    return std::pair(a.together + a.follows, a.item) > std::pair(b.together + b.follows, b.item);
  });
  std::vector<Neighbour> neighbours(end - pairs.all.begin());
  std::transform(pairs.all.begin(), end, neighbours.begin(),
                 [](const Pair& pair) { return Neighbour{pair.item, pair.together, pair.follows}; });
  return neighbours;
}

// The pairs that all ranks have found around some items.
class FoundPairs {
 public:
  FoundPairs(const std::vector<std::vector<Pair>>& own, const Ranks& ranks) {
    Jagged<Pair> flat;
    for (const std::vector<Pair>& row : own) flat.add_row(row);
    ranks.gather(flat.values, pairs_);
    ranks.gather(flat.offsets, offsets_);
  }

  Pairs summed(std::size_t row) const {
    Pairs sums;
    for (std::size_t rank = 0; rank < pairs_.size(); ++rank) {
      for (std::size_t i = offsets_[rank][row]; i < offsets_[rank][row + 1]; ++i) {
        const Pair& pair = pairs_[rank][i];
        Pair& sum = sums[pair.item];
        sum.together += pair.together;
        sum.follows += pair.follows;
        sum.new_together += pair.new_together;
        sum.new_follows += pair.new_follows;
      }
    }
    return sums;
  }

 private:
  Jagged<Pair> pairs_;
  Jagged<std::size_t> offsets_;
};

}  // namespace

CoVisits CoVisits::with(const Timeline& timeline, std::size_t sessions, std::span<const Index> wanted,
                        double days, double now) const {
  CoVisits result;
  if (wanted.empty()) return result;
  const Jagged<Click> clicks = clicks_on(timeline, sessions, wanted);
  const float kept = faded(days)[0];
  std::vector<std::size_t> clicks_before = clicks.offsets;
  timeline.ranks().sum(clicks_before);
  for (std::size_t first = 0, end = 0; first < wanted.size(); first = end) {
    while (end < wanted.size() && clicks_before[end] < clicks_before[first] + kClicksAtOnce) ++end;
    std::vector<std::vector<Pair>> own(end - first);
    parallel_tasks(own.size(),
                   [&](std::size_t i) { own[i] = pairs_around(timeline, clicks[first + i], now); });
    const FoundPairs found(own, timeline.ranks());
    std::vector<std::vector<Neighbour>> rows(own.size());
    parallel_tasks(rows.size(), [&](std::size_t i) {
      Pairs pairs = found.summed(i);
      rows[i] = commonest(pairs, (*this)[wanted[first + i]], kept);
    });
    for (std::size_t i = 0; i < rows.size(); ++i) {
      while (result.rows_.size() < wanted[first + i]) result.rows_.end_row();
      result.rows_.add_row(rows[i]);
    }
  }
  return result;
}

void CoVisits::read(ModelReader& file, std::size_t item_count) {
  file.read("co_visits", rows_);
  if (std::ranges::any_of(rows_.values, [&](const Neighbour& other) { return other.item >= item_count; }))
    file.refuse_as_damaged("its co-visits name items that it lacks");
}

}  // namespace onward::sessions
