#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "onward/clicks/log.h"

namespace onward::clicks {

struct Click {
  table::Time time;
  Index owner;  // The session or the user.
  Index item;
};

// Collects clicks in any order, and makes ordered sessions of them.
class Ordering {
 public:
  struct Rules {
    bool by_time = false, by_order = false;  // With neither, the order of arrival holds.
    std::optional<table::Time> gap;          // A longer silence cuts an owner's clicks into sessions.
    bool keep_times = false;
  };

  explicit Ordering(Rules rules) : rules_(rules) {}

  // `orders` has one number for each click if Rules::by_order.
  void add(std::span<const Click> clicks, std::span<const double> orders);

  // Fills the log's sessions, names and times. Items keep their numbers.
  void finish(const Texts& owners, Log& log) &&;

 private:
  // The clicks of some thousand owners, few enough to be sorted within the cache.
  struct Bucket {
    std::deque<Click> clicks;
    std::deque<double> orders;
    // Once it is sorted:
    std::vector<Index> items;
    std::vector<table::Time> times;
  };
  struct Session;

  std::vector<Session> sort_bucket(Bucket& bucket, Index first_owner, const Texts& owners) const;
  void gather(std::span<const Session> sessions, const Texts& owners, Log& log) const;

  Rules rules_;
  std::deque<Bucket> buckets_;
};

}  // namespace onward::clicks
