#pragma once

#include <optional>
#include <string>
#include <vector>

#include "onward/trips/trip_reader.h"

namespace onward {

// Which trips are the test. The first that is set decides.
struct TripSplitOptions {
  std::string test_from;  // ISO 8601, or a count since 1970.
  std::optional<double> test_days;
  double test_fraction = 0.2;
};

struct TripSplit {
  std::size_t train_trips = 0, test_trips = 0;
  double test_from = 0;
  std::vector<std::string> notes;

  Json summary() const;
};

// Writes the older trips to train.csv and the newer to test.csv in `folder`, and needs no map. Matched trips
// keep their columns, and a trip's pieces stay together. Raw GPS is written as one trace a row.
TripSplit split_trips(const table::Sources& sources, const TripOptions& options,
                      const TripSplitOptions& split, const std::string& folder);

}  // namespace onward
