#pragma once

#include "onward/base/ranks.h"
#include "onward/nn/tape.h"

namespace onward {

// The bytes that all ranks have pooled. A rank sends and receives about twice what is summed, and once what
// is gathered.
struct Exchanged {
  std::size_t summed = 0, gathered = 0;
};

// Adds up the gradients that the ranks found for their shares of one batch. Of a table that was only looked
// up, only those rows travel: one that several ranks used is summed, and any other is just passed on.
class GradientExchange {
 public:
  GradientExchange(const Ranks& ranks, const Parameters& parameters);

  // The result is valid until the next call.
  std::span<const ParameterGradient> sum(std::span<const ParameterGradient> own);

  Exchanged exchanged() const { return exchanged_; }

 private:
  // What is known of one parameter in this step.
  struct Entry {
    Gradient own;
    bool whole = false;                        // Some rank has a gradient for all its rows.
    std::vector<std::span<const Index>> rows;  // Those that each rank looked up.
    std::vector<Index> pooled_rows;
    std::vector<Index> marks;  // Working space, one for each row of a table. Zero between steps.
  };

  void announce(std::span<const ParameterGradient> own);
  void sum_whole();
  void write_out(Matrix whole, const Gradient& gradient) const;
  void sum_rows(const Parameter& table, Entry& entry);

  const Ranks& ranks_;
  const Parameters& parameters_;
  const Backend& backend_;
  Arena arena_;
  std::vector<Entry> entries_;
  std::vector<Index> notice_, slots_;
  Jagged<Index> notices_;
  std::vector<ParameterGradient> sums_;
  Exchanged exchanged_;
};

}  // namespace onward
