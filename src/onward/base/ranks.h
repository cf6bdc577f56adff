#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <span>
#include <vector>

#include "onward/base/jagged.h"

namespace onward {

// The processes of one job. Every rank must make the same calls in the same order, from one thread, and all
// get the same result. This class is a process on its own; the `mpi` folder has the one for several.
class Ranks {
 public:
  virtual ~Ranks() = default;

  static const Ranks& alone() {
    static const Ranks one;
    return one;
  }

  virtual std::size_t count() const { return 1; }
  virtual std::size_t mine() const { return 0; }
  virtual std::size_t on_this_machine() const { return 1; }
  // The rank that reports and writes.
  bool leads() const { return mine() == 0; }

  // Each of these works in place, element by element.
  virtual void sum(std::span<float> /*values*/) const {}
  virtual void sum(std::span<double> /*values*/) const {}
  virtual void sum(std::span<std::size_t> /*values*/) const {}
  virtual void least(std::span<std::size_t> /*values*/) const {}
  virtual void broadcast(std::span<std::byte> /*bytes*/, std::size_t /*from*/) const {}
  // Rank r has filled in the records from offsets[r] up to offsets[r + 1], and gets all the others.
  virtual void fill_in(void* /*records*/, std::size_t /*record_bytes*/,
                       std::span<const std::size_t> /*offsets*/) const {}

  // Leaves the job. Any status but 0 ends all of its ranks.
  virtual void leave(int /*status*/) const {}

  std::size_t total(std::size_t own) const {
    sum(std::span(&own, 1));
    return own;
  }

  bool all_have(std::size_t value) const {
    std::size_t ends[] = {value, ~value};
    least(ends);
    return ends[0] == ~ends[1];
  }

  // One rank's vector or string.
  template <class Values>
  Values copy_from(std::size_t rank, const Values& own) const {
    Values values = rank == mine() ? own : Values();
    values.resize(total(values.size()));
    broadcast(std::as_writable_bytes(std::span(values)), rank);
    return values;
  }

  // A row from each rank.
  template <class T>
  void gather(const std::vector<T>& own, Jagged<T>& all) const {
    all.offsets.assign(count() + 1, 0);
    all.offsets[mine() + 1] = own.size();
    sum(all.offsets);
    std::partial_sum(all.offsets.begin(), all.offsets.end(), all.offsets.begin());
    all.values.resize(all.offsets.back());
    std::copy(own.begin(), own.end(), all[mine()].begin());
    fill_in(all.values.data(), sizeof(T), all.offsets);
  }
};

// The entries that one rank holds of a list that is spread over all ranks. A default one is the whole list.
struct Share {
  const Ranks* ranks = &Ranks::alone();
  std::vector<std::size_t> places{};  // Of its entries in the whole list, ascending. Empty for a rank alone.

  bool is_whole() const { return ranks->count() == 1; }
  std::size_t place(std::size_t entry) const { return is_whole() ? entry : places[entry]; }

  // Replaces the weight of each entry with the sum of the weights before it in the whole list, and returns
  // the sum of all.
  std::size_t sum_before(std::vector<std::size_t>& weights) const;
};

}  // namespace onward
