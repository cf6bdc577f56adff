#include "onward/sessions/scoring/shortlist.h"

#include <tsl/robin_map.h>

#include <algorithm>
#include <optional>

namespace onward::sessions {
namespace {

// How many neighbours each of the last clicks names.
constexpr std::array<std::size_t, 3> kNeighbours{12, 4, 4};
constexpr std::size_t kOwnClicks = 64;
// A list has one popular item for so many of the network's.
constexpr std::size_t kDepthAPopular = 3;

// The popular items that have a flag, found once for all sessions and only as far as they are needed.
class Popular {
 public:
  Popular(const Trends& trends, std::span<const std::uint8_t> flags)
      : rest_(trends.popular()), flags_(flags) {}

  std::optional<Index> at(std::size_t rank) {
    for (; found_.size() <= rank && !rest_.empty(); rest_ = rest_.subspan(1)) {
      if (flags_.empty() || flags_[rest_[0]] != 0) found_.push_back(rest_[0]);
    }
    return rank < found_.size() ? std::optional(found_[rank]) : std::nullopt;
  }

 private:
  std::span<const Index> rest_;
  std::span<const std::uint8_t> flags_;
  std::vector<Index> found_;
};

class Nominations {
 public:
  Nominations(Shortlists& lists, const NetworkPass& pass, const Counts& counts)
      : lists_(lists), pass_(pass), counts_(counts), popular_(counts.trends, pass.flags()) {}

  void add_ranked(std::span<const Scored> items) {
    for (std::size_t rank = 0; rank < items.size(); ++rank) add(items[rank], rank);
  }

  void add_own() {
    for (const Scored& item : pass_.repeats(session())) add(item, 0);
    for (const Index item : pass_.sessions()[session()].last(kOwnClicks).items()) offer(item, 0);
  }

  void add_neighbours() {
    const std::span<const Index> clicks = pass_.sessions()[session()].items();
    for (std::size_t age = 0; age < std::min(clicks.size(), kNeighbours.size()); ++age) {
      std::size_t named = 0;
      for (const CoVisits::Neighbour& other : counts_.co_visits[clicks[clicks.size() - 1 - age]]) {
        if (offer(other.item, 0) && ++named >= kNeighbours[age]) break;
      }
    }
  }

  void add_popular(std::size_t depth) {
    for (std::size_t rank = 0, reached = 0; reached < depth && popular_.at(rank); ++rank)
      reached += offer(*popular_.at(rank), reached) ? kDepthAPopular : 0;
  }

  void end_session() {
    lists_.items.end_row();
    places_.clear();
  }

 private:
  std::size_t session() const { return lists_.items.size(); }

  void add(Scored item, Index depth) {
    const auto [found, is_new] = places_.try_emplace(item.row, lists_.depths.size());
    if (is_new) {
      lists_.items.values.push_back(item);
      lists_.depths.push_back(depth);
    }
    lists_.depths[found->second] = std::min(lists_.depths[found->second], depth);
  }

  bool offer(Index item, Index depth) {
    if (!pass_.allows(session(), item)) return false;
    add({item, NetworkPass::kNoLogit}, depth);
    return true;
  }

  Shortlists& lists_;
  const NetworkPass& pass_;
  const Counts& counts_;
  Popular popular_;
  tsl::robin_map<Index, Index> places_{512};
};

}  // namespace

Shortlists::Shortlists(const NetworkPass& pass, const Counts& counts, std::size_t depth) {
  const Jagged<Scored> best = pass.others(depth);
  Nominations nominations(*this, pass, counts);
  for (std::size_t session = 0; session < best.size(); ++session) {
    nominations.add_ranked(best[session]);
    nominations.add_own();
    nominations.add_neighbours();
    nominations.add_popular(depth);
    nominations.end_session();
  }
}

}  // namespace onward::sessions
