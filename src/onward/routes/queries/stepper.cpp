#include "onward/routes/queries/stepper.h"

#include <deque>

#include "onward/base/jobs.h"

namespace onward::routes {
namespace {

Jagged<Index> walking_groups(const Network& network, std::span<const Ends> pairs) {
  constexpr std::size_t kMostPairs = 16;
  // A CostToGo is as large as the network, so a country gets fewer of them than a town.
  const std::size_t most_searches = std::max<std::size_t>(4'000'000 / network.edge_count(), 1);
  Jagged<Index> groups;
  groups.values = by_destination(pairs.size(), [&](Index row) { return pairs[row].destination; });
  for (std::size_t end = 1, searches = 1; end <= pairs.size(); ++end) {
    if (end < pairs.size())
      searches += pairs[groups.values[end]].destination != pairs[groups.values[end - 1]].destination;
    if (end < pairs.size() && end - groups.offsets.back() < kMostPairs && searches <= most_searches) continue;
    groups.offsets.push_back(end);
    searches = 1;
  }
  return groups;
}

}  // namespace

Stepper::Step Stepper::add(Step from, Index edge, CostToGo& cost_to_go) {
  if (!has_steps()) builder_.start();
  guidance_.clear();
  if (model_.settings().steered()) cost_to_go.add_guidance(from ? from->edge : kNoEdge, edge, guidance_);
  builder_.add({Route(&edge, 1), cost_to_go.destination(), guidance_});
  sources_.push_back(std::move(from));
  return steps_.emplace_back(std::make_shared<Position>(Position{edge}));
}

void Stepper::run() {
  Tape& tape = model_.rnn.query_tape();
  const std::size_t layers = model_.settings().layers, width = 2 * model_.settings().dim,
                    rows = sources_.size();
  states_.assign(layers * rows * width, 0);
  for (std::size_t layer = 0; layer < layers; ++layer) {
    for (std::size_t row = 0; row < rows; ++row) {
      if (sources_[row])
        std::copy_n(&sources_[row]->state[layer * width], width, &states_[(layer * rows + row) * width]);
    }
  }
  const Var state = tape.constant(states_, width);
  const Batch& batch = builder_.batch();
  const std::span shares = model_.rnn.probabilities(tape, batch, state.value()), after = state.read();
  for (std::size_t row = 0; row < rows; ++row) {
    Position& position = *steps_[row];
    for (std::size_t layer = 0; layer < layers; ++layer)
      position.state.append_range(after.subspan((layer * rows + row) * width, width));
    position.probabilities.assign(&shares[batch.choices.offsets[row]],
                                  shares.data() + batch.choices.offsets[row + 1]);
    if (!closures_.empty()) leave_out_closed(position);
  }
  sources_.clear();
  steps_.clear();
}

void Stepper::leave_out_closed(Position& position) const {
  constexpr float kLeastShare = 1e-30f;
  const Route turns = model_.network->successors()[position.edge];
  const Index first = model_.network->successors().offsets[position.edge];
  float open = std::numeric_limits<float>::min();
  for (std::size_t i = 0; i < turns.size(); ++i) {
    float& share = position.probabilities[i];
    share = closures_.closed(first + i, turns[i]) ? 0 : std::max(share, kLeastShare);
    open += share;
  }
  for (float& share : position.probabilities) share /= open;
}

void walk_in_groups(const Model& model, std::span<const Ends> pairs, const Closures& closures,
                    const Walk& walk) {
  const Jagged<Index> groups = walking_groups(*model.network, pairs);
  share_out(groups.size(), [&](Jobs& jobs) {
    // One query must not wake other threads for each of its small steps.
    const ThreadLimit alone(1);
    std::deque<CostToGo> searches;
    Stepper stepper(model, closures);
    std::vector<Index> origins;
    while (const auto job = jobs.next()) {
      const Route rows = groups[*job];
      std::vector<PlanTask> tasks;
      for (std::size_t used = 0; tasks.size() < rows.size(); ++used) {
        if (used == searches.size()) searches.emplace_back(model.turn_counts, closures);
        const Index destination = pairs[rows[tasks.size()]].destination;
        origins.clear();
        for (std::size_t i = tasks.size(); i < rows.size() && pairs[rows[i]].destination == destination;
             ++i) {
          origins.push_back(pairs[rows[i]].origin);
          tasks.push_back({rows[i], &searches[used]});
        }
        if (searches[used].destination() != destination) searches[used].aim(destination, origins);
      }
      walk(tasks, stepper);
    }
  });
}

}  // namespace onward::routes
