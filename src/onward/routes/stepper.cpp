#include "onward/routes/stepper.h"

#include <deque>

#include "onward/network/workers.h"

namespace onward::routes {
namespace {

Jagged<Index> walking_groups(const Network& network, std::span<const Ends> pairs) {
  constexpr std::size_t kMostPairs = 16;
  // A compass is as large as the network, so a country gets fewer of them than a town.
  const std::size_t most_compasses = std::max<std::size_t>(4'000'000 / network.edge_count(), 1);
  Jagged<Index> groups;
  groups.values = by_destination(pairs.size(), [&](Index row) { return pairs[row].destination; });
  for (std::size_t end = 1, compasses = 1; end <= pairs.size(); ++end) {
    if (end < pairs.size())
      compasses += pairs[groups.values[end]].destination != pairs[groups.values[end - 1]].destination;
    if (end < pairs.size() && end - groups.offsets.back() < kMostPairs && compasses <= most_compasses)
      continue;
    groups.offsets.push_back(end);
    compasses = 1;
  }
  return groups;
}

}  // namespace

Index Stepper::add(Index from, Index edge, Compass& compass) {
  if (!has_steps()) builder_.start();
  hints_.clear();
  if (model_.settings().steered())
    compass.add_hints(from == kStart ? kNoEdge : last_edges_[from], edge, hints_);
  builder_.add({Route(&edge, 1), compass.destination(), hints_});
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
    std::deque<Compass> compasses;
    Stepper stepper(model);
    while (const auto job = jobs.next()) {
      std::vector<Errand> errands;
      std::size_t used = 0;
      for (const Index row : groups[*job]) {
        const Index destination = pairs[row].destination;
        if (used == 0 || compasses[used - 1].destination() != destination) ++used;
        if (used > compasses.size()) compasses.emplace_back(model.traffic);
        Compass& compass = compasses[used - 1];
        if (compass.destination() != destination) compass.aim(destination);
        errands.push_back({row, &compass});
      }
      walk(errands, stepper);
    }
  });
}

}  // namespace onward::routes
