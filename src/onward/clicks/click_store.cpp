#include "onward/clicks/click_store.h"

#include <algorithm>
#include <cmath>

namespace onward::clicks {

void ClickStore::add(std::span<const Click> clicks, std::span<const Details> details,
                     std::span<const double> orders) {
  for (std::size_t i = 0; i < clicks.size(); ++i) {
    const std::size_t number = clicks[i].owner / kBucketOwners;
    while (number >= buckets_.size()) buckets_.emplace_back(&memory_);
    Bucket& bucket = buckets_[number];
    if (!details.empty()) {
      if (bucket.details.empty()) bucket.details.resize(bucket.clicks.size());
      __builtin_prefetch(&bucket.details.emplace_back(details[i]) + 4, 1);
    }
    if (!orders.empty()) {
      if (bucket.orders.empty()) bucket.orders.resize(bucket.clicks.size(), NAN);
      bucket.orders.push_back(orders[i]);
    }
    // Too many buckets fill at once for the processor to foresee the next cache line of each.
    __builtin_prefetch(&bucket.clicks.emplace_back(clicks[i]) + 4, 1);
  }
}

void ClickStore::end_file(bool newest_first) {
  for (Bucket& bucket : buckets_) {
    if (!bucket.details.empty()) bucket.details.resize(bucket.clicks.size());
    if (!bucket.orders.empty()) bucket.orders.resize(bucket.clicks.size(), NAN);
    const auto turn = [&](auto& column) {
      if (column.empty()) return;
      std::reverse(column.begin() + bucket.file_start, column.end());
      std::rotate(column.begin() + bucket.reversed_start, column.begin() + bucket.file_start, column.end());
    };
    if (newest_first) {
      turn(bucket.clicks);
      turn(bucket.details);
      turn(bucket.orders);
    } else {
      bucket.reversed_start = bucket.clicks.size();
    }
    bucket.file_start = bucket.clicks.size();
  }
}

void ClickStore::clear() {
  buckets_.clear();
  memory_.release();
}

}  // namespace onward::clicks
