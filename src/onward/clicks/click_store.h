#pragma once

#include <deque>
#include <memory_resource>
#include <span>
#include <vector>

#include "onward/base/jagged.h"
#include "onward/clicks/huge_pages.h"
#include "onward/table/time.h"

namespace onward::clicks {

struct Click {
  table::Time time;  // In a log with no time or order column, its line.
  Index owner;       // The session or the user.
  Index item;
};

constexpr Index kGuest = 0;

// What only some logs say of a click.
struct Details {
  Index user = kGuest, type = 0;
  std::uint32_t others = 0;  // A hash of the columns that are not used.
};

// Holds a log's clicks as they are read, in buckets that are small enough to be sorted within the cache.
class ClickStore {
 public:
  static constexpr std::size_t kBucketOwners = 1 << 13;

  // The clicks of consecutive owners. Of those with the same time, the older comes first.
  struct Bucket {
    explicit Bucket(std::pmr::memory_resource* memory) : clicks(memory), details(memory), orders(memory) {}
    Bucket(Bucket&&) = default;  // A copy would leave the shared memory.

    std::pmr::deque<Click> clicks;
    // Each of these has one for each click, or none. An order that is missing is NaN.
    std::pmr::deque<Details> details;
    std::pmr::deque<double> orders;
    std::size_t file_start = 0, reversed_start = 0;
  };

  void add(std::span<const Click> clicks, std::span<const Details> details, std::span<const double> orders);
  // Files in a row that run newest first are taken as the pages of one export.
  void end_file(bool newest_first);

  const std::vector<Bucket>& buckets() const { return buckets_; }
  void clear();

 private:
  std::pmr::monotonic_buffer_resource memory_{huge_page_resource()};
  std::vector<Bucket> buckets_;
};

}  // namespace onward::clicks
