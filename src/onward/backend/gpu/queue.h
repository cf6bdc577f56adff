#pragma once

#include <algorithm>
#include <mutex>

#include "onward/backend/address.h"
#include "onward/backend/backend.h"
#include "onward/backend/gpu/driver.h"
#include "onward/backend/gpu/schedule.h"

namespace onward::gpu {

// The calls that wait to go to the GPU as one job. All threads share it, so their calls keep one order.
//
// A kernel takes a Turn, names the memory that a call touches and stages its arrays, and then adds the call.
class Queue {
 public:
  class Turn {
   public:
    Turn();
    ~Turn() { queue_.in_turn_ = false; }
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;

    Queue* operator->() const { return &queue_; }
    Queue& operator*() const { return queue_; }

   private:
    Queue& queue_;
    std::lock_guard<std::recursive_mutex> lock_;
  };

  static Buffer allocate(std::size_t bytes);
  std::string device_name() const { return driver_->name(); }

  // Memory that the next call reads or writes.
  void touch(const void* start, std::size_t bytes, bool writes);
  In in(Matrix x);
  Out out(Destination y);

  template <class T>
  struct Staging {
    std::span<T> values;  // Zeros, to be filled before anything else is staged.
    Count offset;
  };
  template <class T>
  Staging<T> reserve(std::size_t count) {
    const Count offset = reserve_bytes(count * sizeof(T));
    return {{reinterpret_cast<T*>(staged_.data() + offset), count}, offset};
  }
  // None for an empty array.
  template <class T>
  Staged<const T> stage(std::span<const T> values) {
    if (values.empty()) return {};
    const Staging<T> room = reserve<T>(values.size());
    std::ranges::copy(values, room.values.begin());
    return {room.offset};
  }
  Lists stage(Pattern pattern);
  Staged<Count> counters(std::size_t count) { return {reserve<Count>(count).offset}; }

  // Working memory until the turn ends. What a product uses must be repeatable, and other memory should not
  // be.
  Arena& repeatable() { return repeatable_; }
  template <class T>
  T* scratch(std::size_t count) {
    return reinterpret_cast<T*>(scratch_.bytes(count * sizeof(T)));
  }
  Total total(Matrix sum, std::size_t tasks);

  template <class Body>
  void add(std::size_t tasks, const Body& body) {
    add_call(Command(body, tasks), tasks > 0);
  }
  template <class Body>
  void add(const Body& body) {
    add(body.grid.tasks(), body);
  }
  template <class Body>
  void add_recurrence(const Body& body) {
    add_call(Recurring{{body, 0}, {0, std::is_same_v<Body, LstmBackward>, body.recurrence}},
             body.recurrence.count > 0);
  }
  void add(Product product);

  void submit();
  // These submit, and wait.
  void copy_in(void* to, std::span<const std::byte> from);
  void copy_out(std::span<std::byte> to, const void* from);

 private:
  struct Recurring {
    Command command;
    RecurrenceLaunch launch;
  };
  using Call = std::variant<Product, Command, Recurring>;  // In the order in which a wave launches them.

  Queue();
  static Queue& shared();
  Count reserve_bytes(std::size_t bytes);
  void add_call(Call call, bool has_work);
  void plan();

  std::unique_ptr<Driver> driver_;
  std::recursive_mutex mutex_;
  bool in_turn_ = false;
  std::size_t allocated_ = 0;
  std::vector<std::byte*> released_;  // Which waiting calls may still use.
  Arena repeatable_{allocate, Placement::kRepeatable}, scratch_{allocate};

  std::vector<Call> calls_;
  Jagged<Access> accesses_;
  std::vector<std::byte> staged_;
  std::vector<Launch> launches_;
  std::vector<Command> commands_;
};

inline Grid grid_of(Matrix x) { return {x.rows, x.cols}; }

// b may be one row, or none. The inputs may be wider than y.
inline void map(Queue& queue, Map::Function function, Destination y, Matrix a, Matrix b = {}) {
  const In second = queue.in(b);
  queue.add(Map{
      grid_of(y), function, queue.out(y), queue.in(a), {second.numbers, b.rows == 1 ? 0 : second.stride}});
}

}  // namespace onward::gpu
