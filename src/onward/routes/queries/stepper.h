#pragma once

#include <memory>

#include "onward/routes/queries/plan.h"

namespace onward::routes {

// Takes many unfinished routes one edge further at a time, so that they share the model's matrix products.
class Stepper {
 public:
  // Where a route stands. It lasts for as long as some route may go on from it.
  struct Position {
    Index edge;
    // These are there once run() has taken the step.
    std::vector<float> state{};          // For each layer in turn, [h ; c].
    std::vector<float> probabilities{};  // Of the edge's successors. Closed ones leave theirs to the others.
  };
  using Step = std::shared_ptr<const Position>;

  Stepper(const Model& model, const Closures& closures)
      : model_(model), closures_(closures), builder_(model.batch_builder()) {}

  // Asks for a step along `edge`, which must have a successor. It carries on from a step that was taken, or
  // with none begins a route.
  Step add(Step from, Index edge, CostToGo& cost_to_go);
  bool has_steps() const { return !sources_.empty(); }
  void run();

 private:
  void leave_out_closed(Position& position) const;

  const Model& model_;
  const Closures& closures_;
  BatchBuilder builder_;
  std::vector<PackedCost> guidance_;
  std::vector<float> states_;
  // Of the steps asked for.
  std::vector<Step> sources_;
  std::vector<std::shared_ptr<Position>> steps_;
};

// A pair of ends to join, and the cost to go to its destination.
struct PlanTask {
  Index row;
  CostToGo* cost_to_go;
};

// Calls `walk(tasks, stepper)` on several threads, for groups of these pairs. Pairs with one destination
// share a search. The groups do not depend on the number of threads.
using Walk = std::function<void(std::span<const PlanTask>, Stepper&)>;
void walk_in_groups(const Model& model, std::span<const Ends> pairs, const Closures& closures,
                    const Walk& walk);

}  // namespace onward::routes
