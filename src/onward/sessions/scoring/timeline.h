#pragma once

#include <vector>

#include "onward/clicks/log.h"

namespace onward::sessions {

// How far a model's counts have come.
struct Clock {
  double now = 0;          // The day of the newest event: since 1970, or made up if it is not dated.
  std::size_t clicks = 0;  // Counted so far.
  std::size_t dated = 0;   // 1 once a log has had times.
};

// A log as the counts read it: each event has a model's item and a day. A log without times has only the
// order of its sessions, and its clicks are spread evenly over made-up days.
class Timeline {
 public:
  static constexpr double kUndatedDays = 128;

  // `numbers` has the model's for each item of the log, and `learned` marks the events that the model has
  // counted before, or is empty. All three must outlive this. If ranks share the log, each calls this.
  Timeline(const clicks::Log& log, const std::vector<Index>& numbers, const std::vector<bool>& learned,
           const Clock& before);

  const clicks::Events& sessions() const { return log_.sessions; }
  const Share& share() const { return log_.share; }
  const Ranks& ranks() const { return *log_.share.ranks; }
  bool is_dated() const { return dated_; }

  // Events are numbered through all of this rank's sessions.
  Index item(std::size_t event) const { return numbers_[log_.sessions.values[event]]; }
  bool is_learned(std::size_t event) const { return !learned_.empty() && learned_[event]; }
  double day(std::size_t session, std::size_t event) const {
    return dated_ ? day_of(log_.sessions.times[event]) : session_days_[session];
  }
  double last_day(std::size_t session) const { return day(session, log_.sessions.offsets[session + 1] - 1); }
  static double day_of(table::Time time) { return static_cast<double>(time) / table::kDay; }

  // How many of this rank's sessions have ended by a day, or come before a place in the whole log.
  std::size_t ended_by(double day) const;
  std::size_t before(std::size_t place) const;
  // The first and last day of each rank's sessions from `begin` up to `end`. Infinite if there are none.
  std::pair<double, double> days(std::size_t begin, std::size_t end) const;

 private:
  const clicks::Log& log_;
  const std::vector<Index>& numbers_;
  const std::vector<bool>& learned_;
  bool dated_;
  std::vector<double> session_days_;
};

}  // namespace onward::sessions
