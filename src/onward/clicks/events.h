#pragma once

#include <utility>
#include <vector>

#include "onward/base/jagged.h"
#include "onward/table/time.h"

namespace onward::clicks {

// Sessions of events. As a Jagged it holds each session's items. The other columns have a value for each
// event too, or are empty.
struct Events : Jagged<Index> {
  Events() = default;
  Events(Jagged<Index> items) : Jagged(std::move(items)) {}

  std::vector<table::Time> times;
  std::vector<Index> types, users;

  // Calls `body(own column, that of other)` for each column that `other` has.
  template <class Other, class Body>
  void for_each_column(Other& other, const Body& body) {
    if (!other.values.empty()) body(values, other.values);
    if (!other.times.empty()) body(times, other.times);
    if (!other.types.empty()) body(types, other.types);
    if (!other.users.empty()) body(users, other.users);
  }

  // Appends the events of `other` from `begin` up to `end` to the session that end_row() will close.
  void append(const Events& other, std::size_t begin, std::size_t end) {
    for_each_column(other, [&](auto& own, const auto& theirs) {
      own.insert(own.end(), theirs.begin() + begin, theirs.begin() + end);
    });
  }

  // The same sessions with the events that `keeps(position)`. Some may be left empty.
  template <class Keeps>
  Events select(const Keeps& keeps) const {
    Events kept;
    for (std::size_t session = 0; session < size(); ++session) {
      for (std::size_t at = offsets[session]; at < offsets[session + 1]; ++at) {
        if (keeps(at)) kept.append(*this, at, at + 1);
      }
      kept.end_row();
    }
    return kept;
  }
};

}  // namespace onward::clicks
