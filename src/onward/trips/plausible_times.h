#pragma once

#include <algorithm>
#include <cmath>
#include <functional>

#include "onward/table/audit.h"

namespace onward {

inline table::Time whole_seconds(double time) {
  return static_cast<table::Time>(std::clamp(time, -9e9, 9e9)) * table::kSecond;
}

// Tells the times of trips or fixes from those that lie far from all others, such as 0.
class PlausibleTimes {
 public:
  template <class Rows, class TimeOf = std::identity>
  explicit PlausibleTimes(const Rows& rows, TimeOf time_of = {}) {
    table::TimeHistogram histogram;
    for (const auto& row : rows) {
      if (const double time = std::invoke(time_of, row); !std::isnan(time))
        histogram.add(whole_seconds(time));
    }
    period_ = histogram.plausible();
  }

  // False for kNoTime too.
  bool holds(double time) const { return !std::isnan(time) && period_.holds(whole_seconds(time)); }

 private:
  table::Period period_;
};

}  // namespace onward
