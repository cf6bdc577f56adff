#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "onward/clicks/events.h"

namespace onward::sessions {

// Consecutive events of one session, oldest first. What it views must outlive it.
class SessionView {
 public:
  // Items alone, as a plain list of ids gives.
  SessionView(std::span<const Index> items) : items_(items) {}
  SessionView(const std::vector<Index>& items) : items_(items) {}
  SessionView(const clicks::Events& events, std::size_t session) : SessionView(events[session], &events) {}

  std::size_t size() const { return items_.size(); }
  bool empty() const { return items_.empty(); }

  std::span<const Index> items() const { return items_; }
  // Each of these is empty if the events lack that column.
  std::span<const table::Time> times() const { return column(&clicks::Events::times); }
  std::span<const Index> types() const { return column(&clicks::Events::types); }
  std::span<const Index> users() const { return column(&clicks::Events::users); }

  // At most so many of its events.
  SessionView first(std::size_t count) const { return {items_.first(std::min(count, size())), events_}; }
  SessionView last(std::size_t count) const { return {items_.last(std::min(count, size())), events_}; }

 private:
  SessionView(std::span<const Index> items, const clicks::Events* events) : items_(items), events_(events) {}

  template <class T>
  std::span<const T> column(std::vector<T> clicks::Events::* member) const {
    if (events_ == nullptr || (events_->*member).empty()) return {};
    return std::span(events_->*member).subspan(items_.data() - events_->values.data(), size());
  }

  std::span<const Index> items_;
  const clicks::Events* events_ = nullptr;
};

// Adds one session of `from`, with all its columns.
inline void add_session(clicks::Events& to, const clicks::Events& from, std::size_t session) {
  to.append(from, from.offsets[session], from.offsets[session + 1]);
  to.end_row();
}

}  // namespace onward::sessions
