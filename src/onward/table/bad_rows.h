#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "onward/base/json.h"

namespace onward::table {

// The rows that were read, and those that were skipped as bad. Several files add up with +=.
struct BadRows {
  static constexpr std::size_t kMaxExamples = 5;

  std::size_t rows = 0;  // Good and bad.
  std::size_t count = 0;
  std::vector<std::string> examples;  // The first few, as "FILE, line N: cause".

  BadRows& operator+=(const BadRows& other);

  // {"count", "examples"}.
  Json summary() const;
  // Short lines for people. None if no row was bad.
  std::vector<std::string> notes() const;
};

// How many bad rows a file may have.
struct Tolerance {
  // By default 5 or 1% of the rows, whichever is more, but not most of them.
  std::optional<std::size_t> most;
  std::string option = {};  // What sets `most`, if anything does.

  // Refuses a file with more. Before its end, that takes a hopeless start.
  void check(const BadRows& bad, bool at_end) const;
};

}  // namespace onward::table
