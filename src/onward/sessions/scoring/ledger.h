#pragma once

#include <optional>

#include "onward/clicks/log.h"
#include "onward/store/model_file.h"

namespace onward::sessions {

// Which stretches of which logs a model has learned, so that it knows them when they are given again. It
// holds a count and a hash for each hour, or without times for a few places in each log, and so no one's
// session. If ranks share a log, each makes the same calls.
class Ledger {
 public:
  bool empty() const { return hours_.empty() && marks_.empty(); }
  // Of the first and last event, if a log has had times.
  std::optional<std::pair<table::Time, table::Time>> dates() const;

  // Enters a log. Returns a flag for each event that had been entered before, or none at all if no rank has
  // any.
  std::vector<bool> enter(const clicks::Log& log);

  void read(ModelReader& file);
  void add_to(ModelWriter& file) const;

 private:
  // A log that has an hour's newest event is taken to have the rest of it too.
  struct Hour {
    std::int64_t hour;
    std::uint64_t newest;  // A hash.
    std::size_t clicks;
  };
  // Likewise a log with the same run of sessions, and those before them.
  struct Mark {
    std::uint64_t run;
    std::size_t sessions;  // Up to the end of the run.
  };

  std::vector<bool> enter_by_time(const clicks::Log& log);
  std::vector<bool> enter_by_order(const clicks::Log& log);

  std::vector<Hour> hours_;
  std::vector<Mark> marks_;
  std::vector<table::Time> dates_;
};

}  // namespace onward::sessions
