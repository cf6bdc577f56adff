#pragma once

#include <tsl/robin_map.h>

#include "onward/sessions/data/items.h"
#include "onward/sessions/data/session_view.h"
#include "onward/sessions/scoring/counts.h"

namespace onward::sessions {

// What the scorer is told of one item for one session, each scaled to about 1. Model files depend on the
// order.
struct Clues {
  struct Network {
    float logit;
  } network;
  // The same for all of a session's items.
  struct Context {
    float length, repeats, last_repeats, last_visits;
  } context;
  struct Seen {
    float at_all, last, before_last, recency, clicks, after_last;
  } seen;
  // With the last click, the one before it, and the last few.
  struct Together {
    float follows, follows_share, follows_before, count, cosine, cosine_before, cosine_sum, cosine_most,
        links;
  } together;
  struct Trend {
    float unclicked, share, visits, returns;
    std::array<float, 4> rises;  // At shorter half-lives, beside the longest.
  } trend;
  struct Category {
    float of_last, of_recent;
  } category;

  static constexpr std::size_t kCount = 30;
};
static_assert(sizeof(Clues) == Clues::kCount * sizeof(float));

// Looks up the clues of a session's candidates. Each thread needs its own.
class Evidence {
 public:
  // `hiding`, unless 0, picks some items to pass for unclicked. That teaches a scorer what to make of new
  // ones.
  Evidence(const Items& items, const Counts& counts, std::uint64_t hiding = 0)
      : items_(items), counts_(counts), hiding_(hiding) {}

  // Appends the clues of each candidate, whose score is the network's. The session must not be empty.
  void describe(SessionView session, std::span<const Scored> candidates, std::vector<Clues>& out);

 private:
  bool is_counted(Index item) const;
  Clues* find(Index item) const;
  Clues::Context context_of(std::span<const Index> clicks);
  Clues::Trend trend_of(Index item) const;
  void add_seen(std::span<const Index> clicks) const;
  void add_together(std::span<const Index> clicks) const;
  void add_categories(std::span<const Index> clicks, std::span<const Scored> candidates) const;

  const Items& items_;
  const Counts& counts_;
  std::uint64_t hiding_;
  // Of the session being described.
  tsl::robin_map<Index, Index> places_;
  std::span<Clues> clues_;
  std::vector<Index> sorted_;
};

}  // namespace onward::sessions
