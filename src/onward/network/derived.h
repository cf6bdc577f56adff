#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <typeindex>

namespace onward {

// One object of each type, built from their owner when first asked for. Threads may ask at once.
class Derived {
 public:
  Derived() = default;
  // The objects may point into their owner, so they do not follow it when it is copied or moved.
  Derived(const Derived& /*other*/) noexcept {}
  Derived& operator=(const Derived& /*other*/) noexcept {  // NOLINT(bugprone-unhandled-self-assignment)
    slots_.clear();
    return *this;
  }

  template <class T, class Owner>
  const T& get(const Owner& owner) {
    Slot& slot = slot_of(typeid(T));
    const std::lock_guard lock(slot.mutex);
    if (!slot.object) slot.object = std::make_shared<const T>(owner);
    return *static_cast<const T*>(slot.object.get());
  }

 private:
  struct Slot {
    std::mutex mutex;
    std::shared_ptr<const void> object;
  };

  Slot& slot_of(std::type_index type) {
    const std::lock_guard lock(mutex_);
    return slots_[type];
  }

  std::mutex mutex_;
  std::map<std::type_index, Slot> slots_;
};

}  // namespace onward
