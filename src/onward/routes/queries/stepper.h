#pragma once

#include "onward/routes/queries/plan.h"

namespace onward::routes {

// Takes many unfinished routes one edge further at a time, so that they share the model's matrix products.
class Stepper {
 public:
  static constexpr Index kStart = kNoEdge;

  explicit Stepper(const Model& model) : model_(model), builder_(model.batch_builder()) {}

  // Asks for a step along `edge`, which must have a successor. It carries on the route that had the row
  // `from` in the last run(), or begins one at kStart. Returns the step's row.
  Index add(Index from, Index edge, CostToGo& cost_to_go);
  bool has_steps() const { return !sources_.empty(); }
  void run();

  // Of the successors of that row's edge, in the last run().
  std::span<const float> probabilities(Index row) const { return probabilities_[row]; }

 private:
  const Model& model_;
  BatchBuilder builder_;
  std::vector<PackedCost> guidance_;
  std::vector<Index> sources_, edges_;  // Of the steps asked for.
  // Of the last run().
  std::vector<Index> last_edges_;
  std::vector<float> state_;
  Jagged<float> probabilities_;
};

// A pair of ends to join, and the cost to go to its destination.
struct PlanTask {
  Index row;
  CostToGo* cost_to_go;
};

// Calls `walk(tasks, stepper)` on several threads, for groups of these pairs. Pairs with one destination
// share a search. The groups do not depend on the number of threads.
using Walk = std::function<void(std::span<const PlanTask>, Stepper&)>;
void walk_in_groups(const Model& model, std::span<const Ends> pairs, const Walk& walk);

}  // namespace onward::routes
