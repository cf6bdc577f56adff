#include "onward/routes/data/batch.h"

#include <bit>

namespace onward::routes {

std::size_t Slots::find(Index row) const {
  std::size_t at = (row * 0x9e3779b97f4a7c15) >> std::countl_zero(table_.size() - 1);
  while (table_[at] != kNoEdge && rows_[table_[at]] != row) at = (at + 1) & (table_.size() - 1);
  return at;
}

Index Slots::slot_of(Index row) {
  const std::size_t at = find(row);
  if (table_[at] != kNoEdge) return table_[at];
  table_[at] = rows_.size();
  rows_.push_back(row);
  if (4 * rows_.size() > table_.size()) {
    table_.assign(2 * table_.size(), kNoEdge);
    for (Index slot = 0; slot < rows_.size(); ++slot) table_[find(rows_[slot])] = slot;
  }
  return rows_.size() - 1;
}

void Slots::clear() {
  rows_.clear();
  std::ranges::fill(table_, kNoEdge);
}

void BatchBuilder::start() {
  Batch& b = batch_;
  const auto clear = [](auto&... lists) { (lists.clear(), ...); };
  clear(b.edges, b.destinations, b.outputs, b.trips, b.trip_destinations, b.destination_places, b.zeros,
        b.choices, b.chosen, b.choice_rows, b.choice_steps, b.step_features, b.choice_features, b.blind_steps,
        b.zones);
}

void BatchBuilder::add(Example example) {
  const Index destination = settings_->destination ? example.destination : kNoEdge;
  if (destination != kNoEdge && !example.hide_id)
    batch_.trip_destinations.values.push_back(batch_.destinations.slot_of(rows_->of_edge(destination)));
  batch_.trip_destinations.end_row();
  if (settings_->destination_place) features_->add_place(destination, batch_.destination_places);

  if (example.steps.size() > 1) features_->prefetch(*turn_counts_, example.steps);
  for (std::size_t i = 0; i < example.steps.size(); ++i) {
    const Index edge = example.steps[i],
                next = i + 1 < example.steps.size() ? example.steps[i + 1] : example.next;
    if (example.zone != kNoEdge) {
      batch_.blind_steps.push_back(batch_.steps());
      batch_.zones.push_back(example.zone);
    }
    add_choices(edge, next);
    batch_.trips.values.push_back(batch_.edges.slot_of(rows_->of_edge(edge)));
    if (!settings_->guided()) continue;
    const Features::Step step{edge, destination, example.guidance, example.counted ? next : kNoEdge};
    features_->add_step(*settings_, *turn_counts_, step, batch_.step_features, batch_.choice_features);
    if (!example.guidance.empty())
      example.guidance =
          example.guidance.subspan(kCostsBeforeTurns + batch_.choices[batch_.steps() - 1].size());
  }
  batch_.trips.end_row();
  batch_.zeros.resize(batch_.steps());
}

void BatchBuilder::add_choices(Index edge, Index next) {
  const Jagged<Index>& successors = turn_counts_->network().successors();
  const Index first = successors.offsets[edge], end = successors.offsets[edge + 1];
  const bool row_each = settings_->guided() || settings_->lpirnn;
  Index chosen = 0;
  for (Index turn = first; turn < end; ++turn) {
    if (successors.values[turn] == next) chosen = turn - first;
    if (row_each) {
      batch_.choice_rows.values.push_back(batch_.choice_steps.size());
      batch_.choice_steps.push_back(batch_.steps());
    }
    batch_.choices.values.push_back(batch_.outputs.slot_of(
        settings_->lpirnn ? rows_->of_turn(edge, turn - first) : rows_->of_edge(successors.values[turn])));
  }
  batch_.chosen.push_back(chosen);
  batch_.choices.end_row();
  batch_.choice_rows.end_row();
}

std::vector<Part> query_batches(const Jagged<Index>& trips, std::size_t batch_factor) {
  constexpr std::size_t kMostTrips = 64, kEnoughSteps = 4096;
  std::vector<Part> parts;
  for (std::size_t begin = 0, end = 1; end <= trips.size(); ++end) {
    if (end < trips.size() && end - begin < batch_factor * kMostTrips &&
        trips.offsets[end] - trips.offsets[begin] < batch_factor * kEnoughSteps)
      continue;
    parts.push_back({parts.size(), begin, end});
    begin = end;
  }
  return parts;
}

}  // namespace onward::routes
