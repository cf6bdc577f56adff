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

Index Stepper::add(Index from, Index edge, CostToGo& cost_to_go) {
  if (!has_steps()) builder_.start();
  guidance_.clear();
  if (model_.settings().steered())
    cost_to_go.add_guidance(from == kStart ? kNoEdge : last_edges_[from], edge, guidance_);
  builder_.add({Route(&edge, 1), cost_to_go.destination(), guidance_});
  sources_.push_back(from);
  edges_.push_back(edge);
  return edges_.size() - 1;
}

void Stepper::run() {
  Tape& tape = model_.rnn.query_tape();
  const std::size_t layers = model_.settings().layers, width = 2 * model_.settings().dim,
                    rows = sources_.size();
  const Matrix before{state_.data(), layers * last_edges_.size(), width};
  const Matrix state = tape.arena().matrix(layers * rows, width);
  for (std::size_t layer = 0; layer < layers; ++layer) {
    for (std::size_t row = 0; row < rows; ++row) {
      float* to = state.row(layer * rows + row);
      if (sources_[row] == kStart) {
        std::fill_n(to, width, 0.0f);
      } else {
        std::copy_n(before.row(layer * last_edges_.size() + sources_[row]), width, to);
      }
    }
  }
  const Batch& batch = builder_.batch();
  const std::span shares = model_.rnn.probabilities(tape, batch, state);
  probabilities_.values.assign(shares.begin(), shares.end());
  probabilities_.offsets = batch.choices.offsets;
  state_.assign(state.data, state.data + state.size());
  last_edges_.swap(edges_);
  edges_.clear();
  sources_.clear();
}

void walk_in_groups(const Model& model, std::span<const Ends> pairs, const Walk& walk) {
  const Jagged<Index> groups = walking_groups(*model.network, pairs);
  share_out(groups.size(), [&](Jobs& jobs) {
    // One query must not wake other threads for each of its small steps.
    const ThreadLimit alone(1);
    std::deque<CostToGo> searches;
    Stepper stepper(model);
    while (const auto job = jobs.next()) {
      std::vector<PlanTask> tasks;
      std::size_t used = 0;
      for (const Index row : groups[*job]) {
        const Index destination = pairs[row].destination;
        if (used == 0 || searches[used - 1].destination() != destination) ++used;
        if (used > searches.size()) searches.emplace_back(model.turn_counts);
        CostToGo& cost_to_go = searches[used - 1];
        if (cost_to_go.destination() != destination) cost_to_go.aim(destination);
        tasks.push_back({row, &cost_to_go});
      }
      walk(tasks, stepper);
    }
  });
}

}  // namespace onward::routes
