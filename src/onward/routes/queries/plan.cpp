#include "onward/routes/queries/plan.h"

#include <cmath>

#include "onward/base/error.h"
#include "onward/base/interrupt.h"
#include "onward/routes/queries/likelihood.h"
#include "onward/routes/queries/stepper.h"

namespace onward::routes {
namespace {

// A model that is not steered seldom rules any route out, so it pays for its whole width at every step.
constexpr std::size_t kUnsteeredWidth = 32;
// Routes within so many nats of the likeliest take their steps together.
constexpr float kBand = 1;

// How many steps a route may take before it counts as lost.
std::size_t step_limit(Index origin, CostToGo& cost_to_go) {
  return 3 * cost_to_go.by_habit().route_from(origin).size() + 30;
}

float log_of(float probability) { return std::log(std::max(probability, 1e-30f)); }

// The search for one pair's routes. An LSTM's cost of a turn depends on the whole route before it, so
// Dijkstra's algorithm does not apply.
//
// It is a beam that takes its likeliest routes first, whatever their number of steps (Meister, Vieira and
// Cotterell, 2020). A route only grows less likely, so the search ends once none is above the k-th that
// arrived, which is mostly long before the beam is full. Only that end depends on k, so the first route does
// not.
class Beam {
 public:
  Beam(const Model& model, Index origin, std::size_t k, std::size_t width, CostToGo& cost_to_go)
      : network_(*model.network),
        cost_to_go_(cost_to_go),
        k_(k),
        steered_(model.settings().steered()),
        width_(steered_ ? width : std::min(width, kUnsteeredWidth)) {
    if (!cost_to_go.by_habit().arrives_from(origin)) return;
    taken_.resize(step_limit(origin, cost_to_go) + 1);
    first_node(origin);
    keep({{origin, kNoEdge, 0, 0}, 0, 0, nullptr});
  }

  void ask(Stepper& stepper) {
    for (Alive& alive : alive_)
      alive.step = stepper.add(std::move(alive.step), nodes_[alive.node].edge, cost_to_go_);
  }

  void advance() {
    if (alive_.empty()) return;
    for (const Alive& alive : alive_) offer_turns(alive);
    alive_.clear();
    while (alive_.empty() && has_hope()) {
      // The promises of an unsteered model say nothing of how routes of different lengths will end.
      const float least = steered_ ? candidates_.front().promise - kBand : -kUnreached;
      while (!candidates_.empty() && candidates_.front().promise >= least) {
        std::ranges::pop_heap(candidates_, std::less());
        if (is_allowed(candidates_.back().node)) keep(std::move(candidates_.back()));
        candidates_.pop_back();
      }
      if (!has_hope()) alive_.clear();
    }
  }

  std::vector<Plan> plans() {
    if (arrived_.empty() && !nodes_.empty()) return {fallback()};
    std::vector<Plan> plans;
    for (const Index node : arrived_) plans.push_back({route_to(node), nodes_[node].log_probability});
    return plans;
  }

 private:
  struct Node {
    Index edge, parent, steps;
    float log_probability;
  };
  struct Candidate {
    Node node;
    float promise;
    Index number;  // Of equals, the first offered is taken first.
    Stepper::Step before;

    bool operator<(const Candidate& other) const {
      return std::pair(promise, other.number) < std::pair(other.promise, number);
    }
  };
  struct Alive {
    Index node;
    Stepper::Step step;  // Its own once it has been asked for, and until then its parent's.
  };

  void offer_turns(const Alive& alive) {
    const Node& node = nodes_[alive.node];
    if (node.steps + 1 == taken_.size()) return;
    const Route turns = network_.successors()[node.edge];
    const Index first = network_.successors().offsets[node.edge];
    for (std::size_t i = 0; i < turns.size(); ++i) {
      if (cost_to_go_.by_habit().closures().closed(first + i, turns[i])) continue;
      const float log_probability = node.log_probability + log_of(alive.step->probabilities[i]);
      // A model that knows the way needs no pull towards the destination. Any other would wander off.
      const float pull = steered_ ? 0 : cost_to_go_.by_habit().from(turns[i]);
      candidates_.push_back({{turns[i], alive.node, node.steps + 1, log_probability},
                             log_probability - pull,
                             offered_++,
                             alive.step});
      std::ranges::push_heap(candidates_, std::less());
    }
  }

  bool has_hope() const {
    const auto is_above = [&](const Node& node) { return node.log_probability > floor_; };
    return (!candidates_.empty() && (!steered_ || is_above(candidates_.front().node))) ||
           std::ranges::any_of(alive_, [&](const Alive& alive) { return is_above(nodes_[alive.node]); });
  }

  bool is_allowed(const Node& node) {
    return taken_[node.steps] < width_ && !passes(node.parent, node.edge) &&
           cost_to_go_.by_habit().arrives_from(node.edge);
  }

  void keep(Candidate candidate) {
    const Index number = nodes_.size();
    const Node& node = nodes_.emplace_back(candidate.node);
    if (node.edge != cost_to_go_.destination()) {
      ++taken_[node.steps];
      return alive_.push_back({number, std::move(candidate.before)});
    }
    const auto likelihood = [&](Index i) { return nodes_[i].log_probability; };
    arrived_.insert(std::ranges::upper_bound(arrived_, node.log_probability, std::greater(), likelihood),
                    number);
    if (arrived_.size() > k_) arrived_.pop_back();
    if (arrived_.size() == k_) floor_ = likelihood(arrived_.back());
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
    plan.edges.append_range(cost_to_go_.by_habit().route_from(best->edge));
    return plan;
  }

  const Network& network_;
  CostToGo& cost_to_go_;
  std::size_t k_;
  bool steered_;
  std::size_t width_;
  float floor_ = -kUnreached;  // No route at or below it can be among the k best.
  Index offered_ = 0;
  Slots met_;
  std::vector<Index> first_nodes_;  // For each edge met, no earlier node has it.
  std::vector<Index> taken_;        // How many routes went on, for each number of steps.
  std::vector<Node> nodes_;
  std::vector<Candidate> candidates_;  // A heap.
  std::vector<Alive> alive_;
  std::vector<Index> arrived_;  // Best first.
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
    if (under_way()) step_ = stepper.add(step_, plan.edges.back(), cost_to_go_);
  }

  void advance() {
    if (!under_way()) return;
    const Route turns = network_.successors()[plan.edges.back()];
    // The largest log-probability plus Gumbel noise is a draw, and needs no total when turns are left out.
    std::size_t best = 0;
    double highest = -kUnreached;
    for (std::size_t i = 0; i < turns.size(); ++i) {
      const double key = log_of(step_->probabilities[i]) - std::log(-std::log(random_.uniform(1e-300, 1)));
      if (key <= highest || !cost_to_go_.by_habit().arrives_from(turns[i])) continue;
      highest = key;
      best = i;
    }
    plan.edges.push_back(turns[best]);
    plan.log_probability += log_of(step_->probabilities[best]);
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
    plan.edges.append_range(rest);
    plan.fallback = true;
  }

  const Network& network_;
  CostToGo& cost_to_go_;
  Random random_;
  std::size_t limit_ = 0;
  Stepper::Step step_;
};

template <class Walker>
void walk_together(std::vector<Walker>& walkers, Stepper& stepper) {
  while (true) {
    InterruptCheck::poll();
    for (Walker& walker : walkers) walker.ask(stepper);
    if (!stepper.has_steps()) return;
    stepper.run();
    for (Walker& walker : walkers) walker.advance();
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

std::vector<std::vector<Plan>> plan_routes(const Model& model, std::span<const Ends> pairs, std::size_t k,
                                           const Closures& closures, std::span<const std::size_t> widths) {
  if (k < 1 || k > kMostPlans) throw InputError("k must be from 1 to {}, not {}", kMostPlans, k);
  std::vector<std::vector<Plan>> plans(pairs.size());
  walk_in_groups(model, pairs, closures, [&](std::span<const PlanTask> tasks, Stepper& stepper) {
    std::vector<Beam> beams;
    for (const auto [row, cost_to_go] : tasks)
      beams.emplace_back(model, pairs[row].origin, k, widths.empty() ? kMostPlans : widths[row], *cost_to_go);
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
  walk_in_groups(model, pairs, kAllOpen, [&](std::span<const PlanTask> tasks, Stepper& stepper) {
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
