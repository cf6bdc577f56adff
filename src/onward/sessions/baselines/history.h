#pragma once

#include "onward/sessions/baselines/tally.h"
#include "onward/sessions/data/session_view.h"

namespace onward::sessions {

// Past sessions, indexed by item: all that the baselines learn.
class History {
 public:
  struct Click {
    Index session, position;
    float share;  // 1 / √(the session's length), as in a cosine.
  };

  // Takes the first `count` sessions, which must outlive it.
  History(const Jagged<Index>& sessions, std::size_t count, std::size_t item_count);

  std::size_t session_count() const { return session_count_; }
  std::size_t item_count() const { return clicks_.size(); }
  std::span<const Index> session(Index session) const { return sessions_[session]; }
  // Oldest first.
  std::span<const Click> clicks_on(Index item) const { return clicks_[item]; }

  // The k best items of a tally. Popularity breaks its ties and fills a short list.
  std::vector<Scored> rank(const Tally& items, std::size_t k) const;

 private:
  const Jagged<Index>& sessions_;
  std::size_t session_count_;
  Jagged<Click> clicks_;
  std::vector<Index> popular_;
  std::vector<float> tie_breakers_;  // By item: a factor that is a little larger for a popular one.
};

}  // namespace onward::sessions
