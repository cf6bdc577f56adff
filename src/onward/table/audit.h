#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "onward/base/jagged.h"
#include "onward/base/ranks.h"
#include "onward/table/time.h"

// Signs of a faulty export that no single row shows. Click logs and GPS share them. An "owner" is what the
// rows are grouped by: a session, a user, a trip or a vehicle.
namespace onward::table {

// Which way a file runs in time, which decides the order of rows with the same time.
class TimeDirection {
 public:
  enum Result {
    kOldestFirst,  // Also rows in no order.
    kNewestFirst,
    kUnclear,  // The owners come newest first, but the clock never shows how each one's rows run.
  };

  // Takes the file's rows in order. Owners are numbered; where very many are active at once, some go unseen.
  void add(Index owner, Time time) {
    in_file_.add(previous_, time);
    Latest& latest = latest_[owner % kFollowed];
    owners_ += latest.owner != owner ? 1 : 0;
    latest.time = latest.owner == owner ? latest.time : kNotATime;
    latest.owner = owner;
    in_owners_.add(latest.time, time);
  }

  Result result(const Ranks& ranks = Ranks::alone()) const;

 private:
  static constexpr Index kFollowed = 1 << 12;

  struct Steps {
    std::size_t rises = 0, falls = 0, ties = 0;

    void add(Time& previous, Time time) {
      rises += static_cast<std::size_t>(previous != kNotATime && time > previous);
      falls += static_cast<std::size_t>(time < previous);
      ties += static_cast<std::size_t>(time == previous);
      previous = time;
    }
  };

  struct Latest {
    Index owner = ~Index{0};
    Time time = kNotATime;
  };

  Steps in_file_, in_owners_;
  Time previous_ = kNotATime;
  std::vector<Latest> latest_ = std::vector<Latest>(kFollowed);
  std::size_t owners_ = 0;
};

struct Period {
  Time first = INT64_MIN, last = INT64_MAX;

  bool holds(Time time) const { return time >= first && time <= last; }
};

// Finds the times that lie far from all others, as those of a clock that was never set do.
class TimeHistogram {
 public:
  void add(Time time) { ++counts_[(time >> kShift) + kBins / 2]; }

  // What is left without the far-off times: those a decade before the rest, and a few that are two years
  // after it. Either silence must also be longer than the rest lasts.
  Period plausible(const Ranks& ranks = Ranks::alone()) const;

 private:
  static constexpr int kShift = 50;  // 13 days a bin.
  static constexpr Time kBins = Time{1} << (64 - kShift);

  std::vector<std::size_t> counts_ = std::vector<std::size_t>(kBins);
};

// Whether an owner's id can only stand for nobody in particular, as NULL, guest and anonymous do.
bool means_nobody(std::string_view id);

// Whether an owner with so many rows must be doubted to be one: if it has most of them, or far more than
// others have and either a fifth of them or an id such as 0 or -1.
constexpr std::size_t kManyRows = 100;  // Fewer never are.
bool holds_too_many(std::string_view id, std::size_t rows, std::size_t all_rows, std::size_t owners);
bool is_sentinel(std::string_view id);

// Whether a spreadsheet has made a number of a long id and cut it short, as in 4.00641E+12.
bool is_rounded(std::string_view id);

}  // namespace onward::table
