#include "onward/routes/queries/plan.h"

#include <cmath>

#include "onward/base/error.h"
#include "onward/base/interrupt.h"
#include "onward/routes/queries/likelihood.h"
#include "onward/routes/queries/stepper.h"

namespace onward::routes {
namespace {

// How many routes a beam keeps at each step. A model that is not steered seldom rules any out, so it pays for
// its whole width at every step.
constexpr std::size_t kFullWidth = kMostPlans, kUnsteeredWidth = 32;
// Of the quick first pass.
constexpr std::size_t kWidthPerPlan = 4, kLeastWidth = 12;
constexpr float kMargin = 3;  // In nats.

// How many steps a route may take before it counts as lost.
std::size_t step_limit(Index origin, CostToGo& cost_to_go) {
  return 3 * cost_to_go.by_habit().route_from(origin).size() + 30;
}

float log_of(float probability) { return std::log(std::max(probability, 1e-30f)); }

// The search for one pair's routes. An LSTM's cost of a turn depends on the whole route before it, so
// Dijkstra's algorithm does not apply.
//
// The answer is the k best of a beam whose width does not depend on k, so neither does the first route. A
// quick, narrow pass usually gives that answer: a route only grows less likely, so nothing is lost if all
// that the pass dropped was already below its k-th route. Otherwise that route is a floor for the full beam.
class Beam {
 public:
  Beam(const Model& model, Index origin, std::size_t k, CostToGo& cost_to_go)
      : network_(*model.network),
        cost_to_go_(cost_to_go),
        origin_(origin),
        k_(k),
        steered_(model.settings().steered()) {
    if (cost_to_go.by_habit().arrives_from(origin)) begin(steered_ ? Pass::kQuick : Pass::kFull);
  }

  void ask(Stepper& stepper) {
    for (const Index node : alive_)
      nodes_[node].row = stepper.add(nodes_[node].row, nodes_[node].edge, cost_to_go_);
  }

  void advance(const Stepper& stepper) {
    if (alive_.empty()) return;
    candidates_.clear();
    for (const Index parent : alive_) {
      const Node& node = nodes_[parent];
      const Route turns = network_.successors()[node.edge];
      for (std::size_t i = 0; i < turns.size(); ++i) {
        const float log_probability = node.log_probability + log_of(stepper.probabilities(node.row)[i]);
        if (steered_ && log_probability <= floor_) continue;
        // A model that knows the way needs no pull towards the destination. Any other would wander off.
        const float pull = steered_ ? 0 : cost_to_go_.by_habit().from(turns[i]);
        candidates_.push_back({turns[i], parent, log_probability, log_probability - pull, node.row});
      }
    }
    std::ranges::stable_sort(candidates_, std::greater(), &Node::promise);
    alive_.clear();
    for (const Node& candidate : candidates_) {
      if (!has_room_for(candidate)) {
        best_dropped_ = std::max(best_dropped_, candidate.log_probability);
        break;
      }
      if (!passes(candidate.parent, candidate.edge) && cost_to_go_.by_habit().arrives_from(candidate.edge))
        keep(candidate);
    }
    const auto has_hope = [&](Index node) { return nodes_[node].log_probability > floor_; };
    if (--steps_left_ == 0 || std::ranges::none_of(alive_, has_hope)) end_pass();
  }

  std::vector<Plan> plans() {
    if (arrived_.empty() && !nodes_.empty()) return {fallback()};
    std::vector<Plan> plans;
    for (const Index node : arrived_) plans.push_back({route_to(node), nodes_[node].log_probability});
    return plans;
  }

 private:
  enum class Pass { kQuick, kAboveFloor, kFull };

  struct Node {
    Index edge, parent;
    float log_probability, promise;
    Index row;  // In the stepper: its own once it has been asked, and until then its parent's.
  };

  void begin(Pass pass, float floor = -kUnreached) {
    pass_ = pass;
    floor_ = floor;
    steps_left_ = step_limit(origin_, cost_to_go_);
    nodes_.clear();
    arrived_.clear();
    met_.clear();
    first_nodes_.clear();
    first_node(origin_);
    keep({origin_, kNoEdge, 0, 0, Stepper::kStart});
  }

  void end_pass() {
    constexpr float kRounding = 1e-3f;
    alive_.clear();
    if (pass_ == Pass::kFull || (pass_ == Pass::kQuick && best_dropped_ <= floor_)) return;
    if (arrived_.size() < k_) return begin(Pass::kFull);
    if (pass_ == Pass::kQuick) begin(Pass::kAboveFloor, floor_ - kRounding);
  }

  bool has_room_for(const Node& candidate) const {
    if (pass_ != Pass::kQuick) return alive_.size() < (steered_ ? kFullWidth : kUnsteeredWidth);
    if (alive_.size() < k_) return true;
    // Beyond k, routes are only kept in case the best ones go wrong.
    return alive_.size() < std::clamp(kWidthPerPlan * k_, kLeastWidth, kFullWidth) &&
           candidate.promise > nodes_[alive_[k_ - 1]].promise - kMargin;
  }

  void keep(const Node& node) {
    const Index number = nodes_.size();
    nodes_.push_back(node);
    if (node.edge != cost_to_go_.destination()) return alive_.push_back(number);
    const auto likelihood = [&](Index i) { return nodes_[i].log_probability; };
    arrived_.insert(std::ranges::upper_bound(arrived_, node.log_probability, std::greater(), likelihood),
                    number);
    if (arrived_.size() > k_) arrived_.pop_back();
    if (arrived_.size() == k_) floor_ = std::max(floor_, likelihood(arrived_.back()));
  }

  Index first_node(Index edge) {
    const Index slot = met_.slot_of(edge);
    if (slot == first_nodes_.size()) first_nodes_.push_back(nodes_.size());
    return first_nodes_[slot];
  }

  // It looks back only as far as the edge was first met, so a step costs the same however long the route.
  bool passes(Index node, Index edge) {
    for (const Index first = first_node(edge); node != kNoEdge && node >= first; node = nodes_[node].parent) {
      if (nodes_[node].edge == edge) return true;
    }
    return false;
  }

  std::vector<Index> route_to(Index node) const {
    std::vector<Index> edges;
    for (; node != kNoEdge; node = nodes_[node].parent) edges.push_back(nodes_[node].edge);
    std::ranges::reverse(edges);
    return edges;
  }

  // The usual way cannot lead back over this node's own route, or an earlier node would have been better.
  Plan fallback() {
    const auto worth = [&](const Node& node) {
      return node.log_probability - cost_to_go_.by_habit().from(node.edge);
    };
    const auto best = std::ranges::max_element(nodes_, {}, worth);
    Plan plan{route_to(best->parent), 0, true};
    std::ranges::copy(cost_to_go_.by_habit().route_from(best->edge), std::back_inserter(plan.edges));
    return plan;
  }

  const Network& network_;
  CostToGo& cost_to_go_;
  Index origin_;
  std::size_t k_, steps_left_ = 0;
  bool steered_;
  Pass pass_ = Pass::kFull;
  float floor_ = -kUnreached;  // No route at or below it can be among the k best.
  float best_dropped_ = -kUnreached;
  Slots met_;
  std::vector<Index> first_nodes_;  // For each edge met, no earlier node has it.
  std::vector<Node> nodes_, candidates_;
  std::vector<Index> alive_, arrived_;  // Best first.
};

// One route being drawn.
class Draw {
 public:
  Draw(const Model& model, Index origin, Random random, CostToGo& cost_to_go)
      : network_(*model.network), cost_to_go_(cost_to_go), random_(random) {
    if (!cost_to_go.by_habit().arrives_from(origin)) return;
    limit_ = step_limit(origin, cost_to_go);
    plan.edges = {origin};
  }

  void ask(Stepper& stepper) {
    if (under_way()) row_ = stepper.add(row_, plan.edges.back(), cost_to_go_);
  }

  void advance(const Stepper& stepper) {
    if (!under_way()) return;
    const Route turns = network_.successors()[plan.edges.back()];
    // The largest log-probability plus Gumbel noise is a draw, and needs no total when turns are left out.
    std::size_t best = 0;
    double highest = -kUnreached;
    for (std::size_t i = 0; i < turns.size(); ++i) {
      const double key =
          log_of(stepper.probabilities(row_)[i]) - std::log(-std::log(random_.uniform(1e-300, 1)));
      if (key <= highest || !cost_to_go_.by_habit().arrives_from(turns[i])) continue;
      highest = key;
      best = i;
    }
    plan.edges.push_back(turns[best]);
    plan.log_probability += log_of(stepper.probabilities(row_)[best]);
    if (under_way() && plan.edges.size() > limit_) finish();
  }

  Plan plan;

 private:
  bool under_way() const { return !plan.edges.empty() && plan.edges.back() != cost_to_go_.destination(); }

  // From where the route came nearest, as all that followed led nowhere.
  void finish() {
    const auto nearest = std::ranges::min_element(
        plan.edges, {}, [&](Index edge) { return cost_to_go_.by_habit().from(edge); });
    const std::vector<Index> rest = cost_to_go_.by_habit().route_from(*nearest);
    plan.edges.erase(nearest, plan.edges.end());
    plan.edges.insert(plan.edges.end(), rest.begin(), rest.end());
    plan.fallback = true;
  }

  const Network& network_;
  CostToGo& cost_to_go_;
  Random random_;
  std::size_t limit_ = 0;
  Index row_ = Stepper::kStart;
};

template <class Walker>
void walk_together(std::vector<Walker>& walkers, Stepper& stepper) {
  while (true) {
    InterruptCheck::poll();
    for (Walker& walker : walkers) walker.ask(stepper);
    if (!stepper.has_steps()) return;
    stepper.run();
    for (Walker& walker : walkers) walker.advance(stepper);
  }
}

// The walkers know the probability only of the turns that the model chose.
void rescore_fallbacks(const Model& model, const std::vector<Plan*>& plans) {
  Jagged<Index> routes;
  for (const Plan* plan : plans) routes.add_row(plan->edges);
  const Jagged<TurnScore> turn_scores = score_turns(model, routes);
  for (std::size_t i = 0; i < plans.size(); ++i) plans[i]->log_probability = -total_nll(turn_scores[i]);
}

}  // namespace

std::vector<std::vector<Plan>> plan_routes(const Model& model, std::span<const Ends> pairs, std::size_t k) {
  if (k < 1 || k > kMostPlans) throw InputError("k must be from 1 to {}, not {}", kMostPlans, k);
  std::vector<std::vector<Plan>> plans(pairs.size());
  walk_in_groups(model, pairs, [&](std::span<const PlanTask> tasks, Stepper& stepper) {
    std::vector<Beam> beams;
    for (const auto [row, cost_to_go] : tasks) beams.emplace_back(model, pairs[row].origin, k, *cost_to_go);
    walk_together(beams, stepper);
    for (std::size_t i = 0; i < beams.size(); ++i) plans[tasks[i].row] = beams[i].plans();
  });
  std::vector<Plan*> fallbacks;
  for (std::vector<Plan>& found : plans) {
    if (!found.empty() && found[0].fallback) fallbacks.push_back(found.data());
  }
  rescore_fallbacks(model, fallbacks);
  return plans;
}

std::vector<Plan> sample_routes(const Model& model, std::span<const Ends> pairs, std::uint64_t seed) {
  std::vector<Plan> plans(pairs.size());
  walk_in_groups(model, pairs, [&](std::span<const PlanTask> tasks, Stepper& stepper) {
    std::vector<Draw> draws;
    for (const auto [row, cost_to_go] : tasks)
      draws.emplace_back(model, pairs[row].origin, Random{seed, row}, *cost_to_go);
    walk_together(draws, stepper);
    for (std::size_t i = 0; i < draws.size(); ++i) plans[tasks[i].row] = std::move(draws[i].plan);
  });
  std::vector<Plan*> fallbacks;
  for (Plan& plan : plans) {
    if (plan.fallback) fallbacks.push_back(&plan);
  }
  rescore_fallbacks(model, fallbacks);
  return plans;
}

std::vector<Ends> ends_of(const Jagged<Index>& trips) {
  std::vector<Ends> ends(trips.size());
  for (std::size_t row = 0; row < trips.size(); ++row) ends[row] = {trips[row].front(), trips[row].back()};
  return ends;
}

}  // namespace onward::routes
