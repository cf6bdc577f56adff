#include "onward/routes/stepper.h"

#include "onward/routes/workers.h"

namespace onward::routes {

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

void walk_in_groups(const Model& model, std::size_t count, const Walk& walk) {
  // A compass is as large as the network, so a country gets fewer of them than a town.
  const std::size_t size = std::clamp<std::size_t>(4'000'000 / model.network->edge_count(), 1, 16);
  share_out((count + size - 1) / size, [&](Jobs& jobs) {
    // One query must not wake other threads for each of its small steps.
    const ThreadLimit alone(1);
    std::vector<Compass> compasses(std::min(size, count), Compass(model.traffic));
    Stepper stepper(model);
    while (const auto job = jobs.next())
      walk(*job * size, std::span(compasses).first(std::min(size, count - *job * size)), stepper);
  });
}

}  // namespace onward::routes
