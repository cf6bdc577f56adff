#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "onward/base/json.h"
#include "onward/clicks/log.h"

namespace onward::clicks {

struct SplitOptions {
  // Which sessions are the test set, by their last click. The first of these that is set counts.
  std::string test_from;            // A time.
  std::optional<double> test_days;  // Before the log's last click.
  double test_fraction = 0.1;

  // Filters, in the order in which they apply. Short sessions go first, and again after each loss of items.
  std::size_t min_length = 1;
  std::size_t min_count = 1;  // Over both sets.
  bool known_items = false;   // Whether to leave out test clicks on items that training lacks.
  double train_fraction = 1;  // Keeps the newest sessions that hold this share of the training examples.
};

// Changes the options so that a log is read as split_log() needs it.
inline void read_for_split(LogOptions& log, SplitOptions& split) {
  // The split counts items itself, once the short sessions are out.
  split.min_count = std::exchange(log.min_count, 1);
  log.keep_columns = true;
}

// Writes whole sessions to train.csv and test.csv in the folder, and returns a summary.
Json split_log(const Log& log, const SplitOptions& options, const std::string& folder);

}  // namespace onward::clicks
