#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "onward/base/jagged.h"

namespace onward::clicks {

// Tells rows that were exported twice from clicks that were really repeated.
//
// Under a clock that parts a session's clicks, a row that is like another in every column is a copy. Under a
// coarse one it may be a real repeat, and copies show only in bulk: as a run of sessions, in the files or in
// time, in which every row stands twice.
class Copies {
 public:
  struct RowHash {
    std::uint64_t event;  // Of the time, order, item and type.
    std::uint64_t whole;  // Of those and the other columns.
  };

  // Takes a session that has an event more than once, by the position of its first click. Positions ascend.
  void add_suspect(Index start, std::span<const RowHash> rows);
  void append(const Copies& later);
  bool has_suspects() const { return !starts_.empty(); }

  // Each of these marks copies. `by` says what must be alike.
  using Field = std::uint64_t RowHash::*;
  void mark_every_repeat(Field by);
  void mark_multiplied_sessions(Field by);
  void mark_runs(std::span<const Index> starts_in_time_order);

  // Whether there is a mark from this position on, for `count` clicks.
  bool any(std::size_t position, std::size_t count = 1) const;
  std::size_t count() const;

  // The sessions that have no mark, though each of their three or more events stands twice or more.
  std::vector<Index> doubtful_starts() const;

 private:
  using Suspects = std::vector<std::size_t>;
  // So many sessions in a run, of two different rows or more, never stand twice by chance.
  static constexpr std::size_t kWitnesses = 8;

  void mark_if_copied(const Suspects& run, bool is_whole_log);
  void divide(std::size_t suspect, Field by, std::size_t factor);
  void mark(std::size_t suspect, std::size_t row);

  std::vector<Index> starts_;
  Jagged<RowHash> rows_;
  std::vector<bool> marks_;
};

}  // namespace onward::clicks
