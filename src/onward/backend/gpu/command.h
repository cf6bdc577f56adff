#pragma once

#include <cstring>
#include <type_traits>

#include "onward/backend/gpu/bodies/catalogue.h"
#include "onward/backend/gpu/bodies/elements.h"
#include "onward/backend/gpu/bodies/losses.h"
#include "onward/backend/gpu/bodies/lstm.h"
#include "onward/backend/gpu/bodies/sparse.h"
#include "onward/backend/gpu/bodies/updates.h"

namespace onward::gpu {

template <class... Bodies>
struct BodyList {
  template <class Body>
  static constexpr Count number_of() {
    Count number = 0;
    static_cast<void>(((std::is_same_v<Body, Bodies> || (++number, false)) || ...));
    return number;
  }
};

// One kernel runs all of these, so that independent commands share a launch.
using WarpBodies = BodyList<Upload, Map, Dropout, Normalise, SumOfSquares, Gru, GruBackward, Gather, Scatter,
                            SumRows, AddRows, Dots, Softmax, CrossEntropy, QuantileLoss, ToOperand, ScaleRows,
                            Weigh, Select, AdamUpdate, RmsPropUpdate, ToTiles>;

// A body in the GPU's memory. Since launches read their arguments from there, they can be replayed with
// others.
class Command {
 public:
  template <class Body>
  Command(const Body& body, std::size_t tasks) : kind_(WarpBodies::number_of<Body>()), tasks_(tasks) {
    static_assert(std::is_trivially_copyable_v<Body> && sizeof body <= sizeof body_);
    std::memcpy(body_, &body, sizeof body);
  }

  ONWARD_PORTABLE Count tasks() const { return tasks_; }
  template <class Body>
  ONWARD_PORTABLE Body as() const {
    return *reinterpret_cast<const Body*>(body_);
  }

  // Runs every `stride`th task, from `first` on.
  template <class Warp>
  ONWARD_PORTABLE void run(const Warp& warp, Count first, Count stride) const {
    run_one_of(WarpBodies(), warp, first, stride);
  }

 private:
  template <class... Bodies, class Warp>
  ONWARD_PORTABLE void run_one_of(BodyList<Bodies...> /*list*/, const Warp& warp, Count first,
                                  Count stride) const {
    const Count kind = kind_, tasks = tasks_;
    const auto run_tasks = [&](const auto body) {
      for (std::size_t task = first; task < tasks; task += stride) body(warp, task);
      return true;
    };
    Count number = 0;
    static_cast<void>(((kind == number++ && run_tasks(as<Bodies>())) || ...));
  }

  Count kind_, tasks_;
  alignas(8) std::byte body_[120] = {};
};

}  // namespace onward::gpu
