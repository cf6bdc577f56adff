#pragma once

#include <deque>
#include <memory_resource>
#include <optional>
#include <vector>

#include "onward/clicks/huge_pages.h"
#include "onward/clicks/log.h"

namespace onward::clicks {

struct Click {
  table::Time time;  // In a log with no time or order column, its line.
  Index owner;       // The session or the user.
  Index item;
};

// Sessions that end together go by this of their owners' ids, so that the order of rows has no say.
// 9 comes before 10.
inline std::pair<std::size_t, std::string_view> owner_order(std::string_view id) {
  return {std::min<std::size_t>(id.size(), 255), id};
}

// Collects clicks in any order, and makes ordered sessions of them.
class Ordering {
 public:
  struct Rules {
    bool by_time = false, by_order = false;  // With neither, the order of arrival holds.
    std::optional<table::Time> gap;          // A longer silence cuts an owner's clicks into sessions.
    bool keep_times = false, keep_ends = false;
  };

  explicit Ordering(Rules rules) : rules_(rules) {}

  // `orders` has one number for each click if Rules::by_order.
  void add(std::span<const Click> clicks, std::span<const double> orders);

  // Fills the log's sessions, names, times and ends. Items keep their numbers.
  void finish(const Texts& owners, Log& log) &&;

 private:
  // The clicks of some thousand owners, few enough to be sorted within the cache.
  struct Bucket {
    explicit Bucket(std::pmr::memory_resource* memory) : clicks(memory), orders(memory) {}
    Bucket(Bucket&&) = default;  // A copy would leave the shared memory.

    std::pmr::deque<Click> clicks;
    std::pmr::deque<double> orders;
  };
  struct Session;

  std::vector<Session> sort_buckets(const Texts& owners);
  void sort_bucket(std::size_t number, std::size_t start, const Texts& owners,
                   std::vector<Session>& sessions);
  void gather_clicks(std::span<const Session> sessions, Log& log) const;
  void gather_names(std::span<const Session> sessions, const Texts& owners, Texts& names) const;

  Rules rules_;
  std::pmr::monotonic_buffer_resource bucket_memory_{huge_page_resource()};
  std::vector<Bucket> buckets_;
  // The clicks of all buckets once they are sorted.
  std::vector<Index> items_;
  std::vector<table::Time> times_;
};

}  // namespace onward::clicks
