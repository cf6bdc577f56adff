#pragma once

#include <functional>
#include <utility>

namespace onward {

// For its scope, long searches on the calling thread call `check` between their steps. It throws to end them.
class InterruptCheck {
 public:
  explicit InterruptCheck(std::function<void()> check)
      : check_(std::move(check)), outer_(std::exchange(current_, this)) {}
  ~InterruptCheck() { current_ = outer_; }
  InterruptCheck(const InterruptCheck&) = delete;
  InterruptCheck& operator=(const InterruptCheck&) = delete;

  static void poll() {
    if (current_ != nullptr) current_->check_();
  }

 private:
  static inline thread_local const InterruptCheck* current_ = nullptr;

  std::function<void()> check_;
  const InterruptCheck* outer_;
};

}  // namespace onward
